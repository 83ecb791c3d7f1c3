//! Guesses an order that only the job's comparator knows.
//!
//! A run whose neighbours all pass the comparator is sorted whatever the guess was, so a wrong
//! guess only costs time. Each failed check is a lesson: comparisons that the next guess must fit.

mod check;
mod fit;

use std::sync::{Arc, Mutex};

pub use check::{Checked, disorder, first_disorder};
use fit::Evidence;

use crate::base::{Result, lock};
use crate::host::Comparator;
use crate::order::Order;
use crate::record::Keys;

/// Java sorts fewer keys than this sooner than a guess is made.
pub const WORTH_A_GUESS: usize = 2048;

/// How many keys a first guess wants.
pub const SAMPLE: usize = 256;

/// Each lesson decides at least one term, and costs one more native sort of one buffer.
const MAX_LESSONS: usize = 8;

pub struct Guesser {
    described: Order,
    /// Apart from `study`, so that one thread can sort while the comparator is busy on another.
    guess: Mutex<Option<Arc<Order>>>,
    study: Mutex<Study>,
}

#[derive(Default)]
struct Study {
    evidence: Evidence,
    lessons: usize,
}

impl Guesser {
    pub fn new(described: Order) -> Self {
        Self { described, guess: Mutex::default(), study: Mutex::default() }
    }

    /// `None` before [`Self::start`], and once no guess fits. A new guess is a new `Arc`.
    pub fn guess(&self) -> Option<Arc<Order>> {
        lock(&self.guess).clone()
    }

    /// Makes the first guess, from keys of one partition in any order.
    pub fn start(&self, sample: &Keys, comparator: &dyn Comparator) -> Result<()> {
        let study = &mut *lock(&self.study);
        study.evidence.learn(sample, &comparator.compare_neighbours(sample)?);
        study.lessons = 1;
        let hint = Some(self.described.clone()).filter(|hint| !hint.terms.is_empty());
        self.adopt(hint.or_else(|| study.evidence.fit(&self.described.fields)));
        Ok(())
    }

    /// Replaces the guess, given keys in its order and the signs of their comparisons.
    pub fn refute(&self, keys: &Keys, signs: &[i32], _comparator: &dyn Comparator) -> Result<()> {
        let Some(guess) = self.guess() else { return Ok(()) };
        let study = &mut *lock(&self.study);
        study.evidence.learn(keys, signs);
        study.lessons += 1;
        let refit = study.evidence.fit(&guess.fields);
        self.adopt(refit.filter(|refit| study.lessons <= MAX_LESSONS && *refit != *guess));
        Ok(())
    }

    /// Leaves all further ordering to the comparator.
    pub fn give_up(&self) {
        self.adopt(None);
    }

    fn adopt(&self, guess: Option<Order>) {
        log::debug!("Spillway guesses the key order: {guess:?}");
        *lock(&self.guess) = guess.map(Arc::new);
    }
}
