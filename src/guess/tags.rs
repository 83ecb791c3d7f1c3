//! Proposes what follows each value of a byte that may be a tag.
//!
//! The commonest tag is given each body in turn. Every other tag then gets the body after which its
//! keys go on most like those of the commonest.

use super::search::STRINGS;
use crate::order::{Case, Field};
use crate::record::Padded;

/// A byte with more values than this is data.
const MOST_TAGS: usize = 8;

/// Digits and letters are seldom tags, and where they are (Java's serialization), they are few.
const MOST_PRINTABLE_TAGS: usize = 3;

/// So many keys with each tag are looked at.
const KEYS_PER_TAG: usize = 24;

const NUMBERS: [Field; 7] =
    [Field::EMPTY, Field::Byte, Field::Short, Field::Int, Field::Long, Field::Zigzag, Field::VLong];

/// A key's length counts against a body by this much at most: a later field may be null.
const STRANGE_LENGTH: f32 = 5.0;

/// How unlike the others a key is whose next byte none of them has.
const STRANGE_BYTE: f32 = 3.0;

/// The keys that have one tag.
struct Tagged<'a> {
    tag: u8,
    count: usize,
    keys: Vec<Padded<'a>>,
}

/// Where some keys stand after a body. No body means that the field is absent, and that the tag
/// belongs to the next.
struct Landing<'a> {
    body: Option<Field>,
    rests: Vec<Padded<'a>>,
}

/// `keys` all start with the byte in question, or have ended.
pub fn choices<'a>(keys: impl Iterator<Item = Padded<'a>> + Clone, work: &mut usize) -> Vec<Field> {
    let Some(groups) = group_by_tag(keys.clone()) else { return Vec::new() };
    let some_have_ended = keys.into_iter().any(Padded::is_empty);
    if groups.len() + usize::from(some_have_ended) < 2 {
        return Vec::new();
    }
    let landings: Vec<_> = groups.iter().map(landings).collect();
    let commonest = (0..groups.len()).max_by_key(|&group| groups[group].count).unwrap_or(0);
    let mut choices = Vec::new();
    for model in &landings[commonest] {
        let likeness = Likeness::of(&model.rests);
        *work += landings.iter().flatten().map(|landing| landing.rests.len()).sum::<usize>();
        let likeliest = |at: usize| likeness.body(&landings[at]);
        // A null may stand for one field or for all that follow, and a field may be left out.
        let null = |_| Some(Field::EMPTY);
        let is_flag = groups.len() == 2;
        let all_null = |at: usize| {
            Some(if is_flag && groups[at].is_even() { Field::Rest } else { Field::EMPTY })
        };
        let rules: [&dyn Fn(usize) -> Option<Field>; 4] = [&null, &likeliest, &all_null, &|_| None];
        for rule in rules {
            let body = |at| if at == commonest { model.body.clone() } else { rule(at) };
            let cases: Vec<_> = (groups.iter().zip(0..))
                .filter_map(|(group, rank)| {
                    Some(Case { tag: group.tag, rank, body: body(rank.into())? })
                })
                .collect();
            let varies = some_have_ended
                || cases.len() < groups.len()
                || cases.iter().any(|case| case.body != cases[0].body);
            if varies && !cases.is_empty() && !choices.contains(&cases) {
                choices.push(cases);
            }
        }
    }
    choices.into_iter().map(Field::from).collect()
}

impl Tagged<'_> {
    fn is_even(&self) -> bool {
        self.keys.iter().all(|key| key.len() == self.keys[0].len())
    }
}

/// `None` unless the byte has a few values.
fn group_by_tag<'a>(keys: impl Iterator<Item = Padded<'a>>) -> Option<Vec<Tagged<'a>>> {
    let mut groups: Vec<Tagged> = Vec::new();
    for key in keys {
        let Some(&tag) = key.get().first() else { continue };
        let known = groups.iter().position(|group| group.tag == tag).unwrap_or(groups.len());
        if known == MOST_TAGS {
            return None;
        } else if known == groups.len() {
            groups.push(Tagged { tag, count: 0, keys: Vec::new() });
        }
        groups[known].count += 1;
        if groups[known].keys.len() < KEYS_PER_TAG {
            groups[known].keys.push(key);
        }
    }
    let printable = groups.iter().filter(|group| group.tag.is_ascii_alphanumeric()).count();
    groups.sort_by_key(|group| group.tag);
    (!groups.is_empty() && printable <= MOST_PRINTABLE_TAGS).then_some(groups)
}

/// One for each body that fits these keys, but only the first of those that end in the same places.
fn landings<'a>(group: &Tagged<'a>) -> Vec<Landing<'a>> {
    let mut found: Vec<Landing> = Vec::new();
    let (empty, numbers) = NUMBERS.split_at(1);
    let strings = STRINGS.iter().filter(|string| {
        // A few zeros are a number sooner than an empty string.
        group.keys.iter().any(|key| string.len(key.skip(1)) > string.len(key.first(0)).max(2))
    });
    for body in empty.iter().chain(strings).chain(numbers) {
        let after = |key: &Padded<'a>| {
            let len = 1 + body.len(key.skip(1));
            (len <= key.len()).then(|| key.skip(len))
        };
        let Some(rests) = group.keys.iter().map(after).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let is_known =
            |known: &Landing| known.rests.iter().zip(&rests).all(|(a, b)| a.len() == b.len());
        if !found.iter().any(is_known) {
            found.push(Landing { body: Some(body.clone()), rests });
        }
    }
    found.push(Landing { body: None, rests: group.keys.clone() });
    found
}

/// How keys go on: with which byte, and for how long.
struct Likeness {
    next_bytes: Vec<Option<u8>>,
    mean_len: f32,
    variance: f32,
}

impl Likeness {
    /// Keeps a length that never varies from ruling out all others by an infinite margin.
    const LEAST_VARIANCE: f32 = 0.1;

    fn of(rests: &[Padded]) -> Self {
        let mean_len = mean(rests, |rest| rest.len() as f32);
        let variance = mean(rests, |rest| (rest.len() as f32 - mean_len).powi(2));
        let next_bytes = rests.iter().map(|rest| rest.get().first().copied()).collect();
        Self { next_bytes, mean_len, variance: variance.max(Self::LEAST_VARIANCE) }
    }

    /// The body of the landing that is most like this.
    fn body(&self, landings: &[Landing]) -> Option<Field> {
        let scored = landings.iter().map(|landing| (self.unlikeness(&landing.rests), landing));
        scored.min_by(|a, b| a.0.total_cmp(&b.0))?.1.body.clone()
    }

    fn unlikeness(&self, rests: &[Padded]) -> f32 {
        mean(rests, |rest| {
            let is_strange = !self.next_bytes.contains(&rest.get().first().copied());
            let distance = (rest.len() as f32 - self.mean_len).powi(2) / (2.0 * self.variance);
            distance.min(STRANGE_LENGTH) + if is_strange { STRANGE_BYTE } else { 0.0 }
        })
    }
}

fn mean(rests: &[Padded], measure: impl Fn(&Padded) -> f32) -> f32 {
    rests.iter().map(measure).sum::<f32>() / rests.len() as f32
}
