//! Learns from the bytes of some keys where their fields of varying length lie.
//!
//! A layout grows by steps: a gap of fixed length, then one such field. The best few are kept after
//! each step. A good layout leaves as many bytes over in every key, has fields that are unlikely to
//! fit by chance, and explains the comparator's verdicts when it is read from left to right. Gaps
//! stay undivided: only the comparator can tell what numbers they hold.

use super::evidence::{Evidence, Judge, Pair, Trial};
use super::layout::Layout;
use super::tags;
use super::variants::variants;
use crate::order::{Field, Term, Value};
use crate::record::Padded;

/// Longest header first: where several fit, the shorter ones are the end of the longer.
pub const STRINGS: [Field; 5] =
    [Field::Bytes, Field::Utf, Field::Text, Field::ZigzagText, Field::VarintText];
const VARINTS: [Field; 2] = [Field::Zigzag, Field::VLong];

/// Java's serialization starts with a class's description, which is about this long at most.
pub const LONGEST_GAP: usize = 512;
const MOST_STEPS: usize = 24;

/// A varint gains nothing until the field after it fits, so the search outlasts a few poor steps.
const STEPS_WITHOUT_GAIN: usize = 3;

/// What these cost for each key, counted as work is.
const READS_PER_GAP_BYTE: usize = 4;
const READS_PER_STEP: usize = 2;

/// Scores are roughly bits of evidence, and a verdict that is explained is worth one.
mod worth {
    /// Lengths that fit every key, and more if what they measure is text.
    pub const STRING: f32 = 6.0;
    pub const TEXT: f32 = 10.0;
    /// Any bytes can be read as varints, but not as varints that all have one length.
    pub const VARINT: f32 = -6.0;
    pub const EVEN_VARINT: f32 = 4.0;
    /// A field that the key's framework is known to write.
    pub const EXPECTED: f32 = 20.0;
    /// A choice can be made to fit almost anything, the more so if a case takes the rest of the key.
    pub const CHOICE: f32 = -8.0;
    pub const CASE: f32 = -2.0;
    pub const REST_CASE: f32 = -8.0;
    pub const ABSENCE: f32 = -5.0;
    /// Of two steps that end alike, the one whose field starts sooner is right.
    pub const GAP_BYTE: f32 = -0.01;
    /// So many verdicts agree with some term by chance.
    pub const LUCKY_VERDICTS: usize = 2;
}

pub struct Search<'a> {
    /// Fields that the keys are likely to hold.
    pub expected: &'a [Field],
    /// How many layouts are kept after each step. Half as many are offered in the end.
    pub breadth: usize,
    pub judge: &'a mut Judge,
    /// The search ends with what it has once the judge has done this much work.
    pub work_limit: usize,
}

impl Search<'_> {
    /// The likeliest layouts, best first. Each ends with [`Field::Rest`].
    pub fn run(&mut self, evidence: &Evidence) -> Vec<Vec<Field>> {
        let mut layouts = vec![Layout::new(evidence)];
        let mut finished: Vec<(f32, Vec<Field>)> = Vec::new();
        let (mut best, mut best_step) = (f32::MIN, 0);
        for step in 0..MOST_STEPS {
            let mut longer = Vec::new();
            for layout in layouts {
                let fields = [&layout.fields[..], &[Field::Rest]].concat();
                let total = self.extend(layout, &mut longer);
                if total > best {
                    (best, best_step) = (total, step);
                }
                finished.push((total, fields));
            }
            if step >= best_step + STEPS_WITHOUT_GAIN {
                break;
            }
            layouts = longer;
        }
        finished.sort_by(|a, b| b.0.total_cmp(&a.0));
        finished.into_iter().take(self.breadth / 2).map(|(_, fields)| fields).collect()
    }

    /// Offers each next step to `longer`, and returns the layout's score if it takes none.
    fn extend<'k>(&mut self, mut layout: Layout<'k>, longer: &mut Vec<Layout<'k>>) -> f32 {
        let shortest = layout.open_keys(0).map(Padded::len).min().unwrap_or(0);
        for gap in 0..=shortest.min(LONGEST_GAP) {
            if self.judge.work > self.work_limit {
                break;
            }
            self.judge.work += READS_PER_GAP_BYTE * layout.open.len();
            for (field, worth) in self.fields_at(&layout, gap) {
                if let Some(next) = self.step(&layout, gap, field, worth) {
                    offer(next, longer);
                    longer.truncate(self.breadth);
                }
            }
            // No gap runs on through a field of the framework's that varies in length.
            let varies = |field| {
                expected_lengths(field, layout.open_keys(gap))
                    .is_some_and(|(shortest, longest)| shortest < longest)
            };
            if self.expected.iter().any(varies) {
                break;
            }
            if gap < shortest && layout.varies_at(gap) {
                let byte = [Field::Fixed { len: 1 }, Field::Byte];
                let explained = self.explain(&byte, &layout.rests, gap, &mut layout.undecided);
                layout.score += explained;
                layout.gap_score += explained;
            }
        }
        layout.total()
    }

    /// The fields that fit every key after the gap, and what each is worth.
    fn fields_at(&mut self, layout: &Layout, gap: usize) -> Vec<(Field, f32)> {
        let keys = || layout.open_keys(gap);
        let mut found = Vec::new();
        for field in self.expected {
            if expected_lengths(field, keys()).is_some() {
                found.push((field.clone(), worth::EXPECTED));
            }
        }
        for field in &STRINGS {
            found.extend(string_worth(field, keys()).map(|worth| (field.clone(), worth)));
        }
        for field in &VARINTS {
            match lengths(field, keys()) {
                Some((shortest, longest)) if shortest < longest => {
                    found.push((field.clone(), worth::VARINT));
                }
                Some((2.., _)) if *field == Field::Zigzag && layout.varies_at(gap) => {
                    found.push((field.clone(), worth::EVEN_VARINT));
                }
                _ => {}
            }
        }
        for field in tags::choices(keys(), &mut self.judge.work) {
            let cases = if let Field::Choice(choice) = &field { choice.cases() } else { &[] };
            let rest_cases = cases.iter().filter(|case| case.body == Field::Rest).count();
            let worth = worth::CASE * cases.len() as f32 + worth::REST_CASE * rest_cases as f32;
            let absence = if keys().any(|key| field.len(key) == 0) { worth::ABSENCE } else { 0.0 };
            found.push((field, worth::CHOICE + worth + absence));
        }
        found
    }

    /// `None` if the field does not fit some key.
    fn step<'k>(
        &mut self,
        from: &Layout<'k>,
        gap: usize,
        field: Field,
        worth: f32,
    ) -> Option<Layout<'k>> {
        self.judge.work += READS_PER_STEP * from.open.len();
        let mut next = from.clone();
        next.advance(gap, &field)?;
        next.score += worth + worth::GAP_BYTE * gap as f32;
        next.score += self.explain(&variants(&field), &from.rests, gap, &mut next.undecided);
        next.fields.extend((gap > 0).then_some(Field::Fixed { len: gap as u16 }));
        next.fields.push(field);
        Some(next)
    }

    /// Takes away the verdicts that the first of `fields` to agree with them decides, and returns
    /// what that is worth.
    fn explain(
        &mut self,
        fields: &[Field],
        keys: &[Padded],
        offset: usize,
        undecided: &mut Vec<Pair>,
    ) -> f32 {
        let mut trials =
            fields.iter().map(|field| Trial { field, term: Term::natural(0), keys, offset });
        let Some(agreement) = trials.find_map(|trial| self.judge.agreement(trial, undecided))
        else {
            return 0.0;
        };
        let decided = undecided.len() - agreement.undecided.len();
        *undecided = agreement.undecided;
        decided.saturating_sub(worth::LUCKY_VERDICTS) as f32
    }
}

/// Keeps layouts best first, and of those that end in the same places only the best.
fn offer<'a>(layout: Layout<'a>, best: &mut Vec<Layout<'a>>) {
    let ends_alike =
        |other: &Layout| other.rests.iter().zip(&layout.rests).all(|(a, b)| a.len() == b.len());
    match best.iter().position(ends_alike) {
        Some(twin) if best[twin].total() >= layout.total() => return,
        Some(twin) => drop(best.remove(twin)),
        None => {}
    }
    best.insert(best.partition_point(|other| other.promise() >= layout.promise()), layout);
}

/// The field's least and greatest length, if it fits every key.
fn lengths<'a>(
    field: &Field,
    mut keys: impl Iterator<Item = Padded<'a>>,
) -> Option<(usize, usize)> {
    keys.try_fold((usize::MAX, 0), |(shortest, longest), key| {
        let len = field.len(key);
        (len <= key.len()).then_some((shortest.min(len), longest.max(len)))
    })
}

/// The same, if every key has one of the field's tags and some key has more than a tag.
fn expected_lengths<'a>(
    field: &Field,
    keys: impl Iterator<Item = Padded<'a>> + Clone,
) -> Option<(usize, usize)> {
    // A key's last byte may follow fewer fields than other keys have.
    let is_known = keys.clone().all(|key| field.len(key) > 0 || key.len() == 1);
    lengths(field, keys).filter(|&(_, longest)| is_known && longest > 1)
}

/// `None` if the string does not fit every key, or could as well be a small number.
fn string_worth<'a>(field: &Field, keys: impl Iterator<Item = Padded<'a>> + Clone) -> Option<f32> {
    /// Whether strings are text shows in so many bytes at their start.
    const GLANCE: usize = 4;
    let (shortest, longest) = lengths(field, keys.clone())?;
    let (mut has_content, mut is_text) = (false, true);
    for key in keys {
        if let (Value::String(text), _) = field.read(key) {
            has_content |= text.len() > 1;
            is_text &= text.first(GLANCE).get().iter().all(|&byte| byte >= b' ' || byte == b'\t');
        }
    }
    let worth = if is_text { worth::TEXT } else { worth::STRING };
    (has_content && (is_text || shortest < longest)).then_some(worth)
}
