//! Guesses an order that only the job's comparator knows.
//!
//! A run whose neighbours all pass the comparator is sorted whatever the guess was, so a wrong
//! guess only costs time. Each failed check is a lesson: comparisons that the next guess must fit.

mod candidates;
mod check;
mod evidence;
mod layout;
mod learner;
mod search;
mod tags;
mod terms;
#[cfg(test)]
mod tests;
mod variants;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

pub use check::{Checked, first_disorder};
use learner::Learner;

use crate::base::{Result, lock};
use crate::host::Comparator;
use crate::order::Order;
use crate::record::Keys;

/// Java sorts fewer keys than this sooner than a guess is made.
pub const WORTH_A_GUESS: usize = 2048;

/// How many keys a first guess wants. Among so many, some tie in their first fields and some have
/// a null.
pub const SAMPLE: usize = 2048;

/// Each lesson decides at least one term, and costs one more native sort of one buffer.
const MAX_LESSONS: usize = 12;

pub struct Guesser {
    /// Apart from `study`, so that one thread can sort while the comparator is busy on another.
    guess: Mutex<Option<Arc<Order>>>,
    study: Mutex<Study>,
}

struct Study {
    learner: Learner,
    lessons: usize,
}

impl Guesser {
    /// `hint` is as in [`crate::order::OrderSpec`].
    pub fn new(hint: Order) -> Self {
        let study = Study { learner: Learner::new(hint), lessons: 0 };
        Self { guess: Mutex::default(), study: Mutex::new(study) }
    }

    /// `None` before [`Self::start`], and once no guess fits. A new guess is a new `Arc`.
    pub fn guess(&self) -> Option<Arc<Order>> {
        lock(&self.guess).clone()
    }

    /// Makes the first guess, from keys of one partition in any order.
    pub fn start(&self, sample: &Keys, comparator: &dyn Comparator) -> Result<()> {
        let guess = unless_it_panics(|| lock(&self.study).learner.first_guess(sample, comparator));
        self.adopt(guess.transpose()?.flatten());
        Ok(())
    }

    /// Replaces the guess, given keys in its order and the signs of their comparisons.
    pub fn refute(&self, keys: &Keys, signs: &[i32]) {
        let Some(guess) = self.guess() else { return };
        let study = &mut *lock(&self.study);
        study.lessons += 1;
        let may_go_on = study.lessons <= MAX_LESSONS;
        let learn = || may_go_on.then(|| study.learner.next_guess(&guess, keys, signs)).flatten();
        self.adopt(unless_it_panics(learn).flatten());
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

/// Guessing is optional, so a fault in it only leaves the order to the comparator. With no guess,
/// the learner is not asked again.
fn unless_it_panics<T>(learn: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(learn)).ok()
}
