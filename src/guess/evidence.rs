//! What the job's comparator has said about pairs of keys.

use std::cmp::Ordering;

use crate::order::{Field, Term};
use crate::record::{Keys, PADDING, Padded};

/// Longer keys are cut, which leaves the fields at their start to be learnt.
const LONGEST_KEY: usize = 16 << 10;

/// No pair is added beyond this, so that evidence takes no memory to speak of.
const MOST_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Evidence {
    /// Two for each pair, the lower first. Each is followed by padding.
    keys: Vec<Vec<u8>>,
    bytes: usize,
    /// The pairs whose keys the comparator told apart.
    pub ordered: Vec<Pair>,
    /// The pairs whose keys differ, and that the comparator called equal.
    pub tied: Vec<Pair>,
}

/// Indices into [`Evidence::keys`].
#[derive(Clone, Copy)]
pub struct Pair {
    pub lower: usize,
    pub upper: usize,
}

impl Evidence {
    /// Keeps up to `most` of the neighbours that are `wanted`, from all over `keys`. `signs`
    /// compares each key with the next.
    pub fn keep(
        &mut self,
        keys: &Keys,
        signs: &[i32],
        most: usize,
        wanted: impl Fn(usize) -> bool,
    ) {
        let found: Vec<usize> =
            (0..signs.len()).filter(|&at| wanted(at) && keys.get(at) != keys.get(at + 1)).collect();
        for &at in found.iter().step_by(found.len().div_ceil(most).max(1)) {
            self.add(keys.get(at), keys.get(at + 1), signs[at].cmp(&0));
        }
    }

    fn add(&mut self, left: &[u8], right: &[u8], verdict: Ordering) {
        if self.bytes > MOST_BYTES {
            return;
        }
        let pair = Pair { lower: self.keys.len(), upper: self.keys.len() + 1 };
        if verdict.is_eq() { &mut self.tied } else { &mut self.ordered }.push(pair);
        for key in if verdict.is_gt() { [right, left] } else { [left, right] } {
            let kept = &key[..key.len().min(LONGEST_KEY)];
            self.keys.push([kept, &[0; PADDING]].concat());
            self.bytes += kept.len();
        }
    }

    pub fn keys(&self) -> Vec<Padded<'_>> {
        self.keys.iter().map(|key| Padded::new(key, key.len() - PADDING)).collect()
    }
}

/// Tries terms on pairs, and counts the work, so that a search can stop in time.
#[derive(Default)]
pub struct Judge {
    normalized: [Vec<u8>; 2],
    /// Roughly the number of fields that have been read.
    pub work: usize,
}

/// A term that gets none of some pairs wrong.
pub struct Agreement {
    pub descending: bool,
    /// The pairs that it leaves to later terms.
    pub undecided: Vec<Pair>,
}

/// A term on one field of each key.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub field: &'a Field,
    /// Ascending.
    pub term: Term,
    /// Each key from `offset` bytes before the field on.
    pub keys: &'a [Padded<'a>],
    pub offset: usize,
}

impl Judge {
    /// `None` unless the term, in one direction or the other, gets every pair right or leaves it
    /// undecided.
    pub fn agreement(&mut self, trial: Trial, pairs: &[Pair]) -> Option<Agreement> {
        let (mut direction, mut undecided) = (Ordering::Equal, Vec::new());
        for &pair in pairs {
            match self.compare(trial, pair) {
                Ordering::Equal => undecided.push(pair),
                verdict if verdict == direction.reverse() => return None,
                verdict => direction = verdict,
            }
        }
        Some(Agreement { descending: direction.is_gt(), undecided })
    }

    pub fn tells_apart(&mut self, trial: Trial, pairs: &[Pair]) -> bool {
        pairs.iter().any(|&pair| self.compare(trial, pair).is_ne())
    }

    fn compare(&mut self, trial: Trial, pair: Pair) -> Ordering {
        /// Copying this many bytes takes about as long as reading a field.
        const BYTES_PER_FIELD: usize = 16;
        for (key, out) in [pair.lower, pair.upper].into_iter().zip(&mut self.normalized) {
            out.clear();
            trial.term.push(trial.field, trial.keys[key].skip(trial.offset), out);
            self.work += 1 + out.len() / BYTES_PER_FIELD;
        }
        self.normalized[0].cmp(&self.normalized[1])
    }
}
