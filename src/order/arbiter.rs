//! Sorts by a comparator that only Java has: guesses its order, and has it check the result.
//!
//! A run whose neighbours all pass is sorted whatever the guess was, so a wrong guess only costs
//! time. Each failed check yields the comparisons that the next guess has to explain.

use std::sync::{Arc, Mutex};

use super::guess::Evidence;
use super::{Keys, Order};
use crate::buffer::Buffer;
use crate::cursor::Cursor;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::run::{BoxedRun, Run};
use crate::task::lock;

/// Java sorts fewer keys than this sooner than a guess is made.
const WORTH_A_GUESS: usize = 2048;
const SAMPLE: usize = 256;

/// Each lesson settles at least one term, and costs one more native sort of one buffer.
const MAX_LESSONS: usize = 8;

#[derive(Default)]
pub struct Arbiter {
    described: Order,
    /// Apart from `study`, so that the mapper's thread can sort while the comparator is busy.
    guess: Mutex<Option<Arc<Order>>>,
    study: Mutex<Study>,
}

#[derive(Default)]
struct Study {
    evidence: Evidence,
    lessons: usize,
    /// The number of lessons when the first buffer was settled.
    first_settled: Option<usize>,
}

impl Arbiter {
    pub fn new(described: Order) -> Self {
        Self { described, ..Self::default() }
    }

    pub fn guess(&self) -> Option<Arc<Order>> {
        lock(&self.guess).clone()
    }

    /// The guess, if every run was sorted by it. Runs that break the comparator's ties otherwise
    /// could pass the check and yet leave identical keys out of emit order.
    pub fn guess_for_merge(&self) -> Option<Arc<Order>> {
        let study = lock(&self.study);
        self.guess().filter(|_| study.first_settled == Some(study.lessons))
    }

    /// Brings the buffer into the comparator's order.
    pub fn settle(&self, buffer: &mut Buffer, host: &dyn Host) -> Result<()> {
        let study = &mut *lock(&self.study);
        if study.lessons == 0 && buffer.entry_count() >= WORTH_A_GUESS {
            let sample = buffer.sample(SAMPLE);
            study.evidence.learn(&sample, &host.compare_neighbours(&sample)?);
            study.lessons = 1;
            let hint = Some(self.described.clone()).filter(|hint| !hint.terms.is_empty());
            self.adopt(hint.or_else(|| study.evidence.fit(&self.described.fields)));
        }
        if !self.sort_by_guess(buffer, study, host)? {
            buffer.sort_in_host(host)?;
        }
        study.first_settled.get_or_insert(study.lessons);
        Ok(())
    }

    /// Returns whether some guess passed.
    fn sort_by_guess(
        &self,
        buffer: &mut Buffer,
        study: &mut Study,
        host: &dyn Host,
    ) -> Result<bool> {
        while let Some(guess) = self.guess() {
            buffer.sort(&guess);
            let Some((keys, signs)) = first_disorder(buffer, host)? else { return Ok(true) };
            study.evidence.learn(&keys, &signs);
            study.lessons += 1;
            let refit = study.evidence.fit(&guess.fields);
            self.adopt(refit.filter(|refit| study.lessons <= MAX_LESSONS && *refit != *guess));
        }
        Ok(false)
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

/// The first stretch of keys that the comparator rejects, with what it made of them.
fn first_disorder(buffer: &Buffer, host: &dyn Host) -> Result<Option<(Keys, Vec<i32>)>> {
    let mut keys = Keys::default();
    for partition in buffer.sorted_keys() {
        keys.clear();
        let count = partition.len();
        for (at, key) in partition.enumerate() {
            keys.push_if_new(key);
            if (keys.is_full() || at + 1 == count)
                && let Some(signs) = disorder(&mut keys, host)?
            {
                return Ok(Some((keys, signs)));
            }
        }
    }
    Ok(None)
}

/// The comparator's signs if it rejects `keys`. Otherwise makes room for the keys that follow.
fn disorder(keys: &mut Keys, host: &dyn Host) -> Result<Option<Vec<i32>>> {
    if keys.count() > 1 {
        let signs = host.compare_neighbours(keys)?;
        if signs.iter().any(|&sign| sign > 0) {
            return Ok(Some(signs));
        }
        keys.keep_last();
    }
    Ok(None)
}

/// A run that fails with [`Error::WrongGuess`] unless the comparator accepts its order.
pub struct Checked<'a> {
    cursor: Cursor<'a>,
    host: &'a dyn Host,
    keys: Keys,
}

impl<'a> Checked<'a> {
    pub fn new(run: BoxedRun<'a>, host: &'a dyn Host) -> Self {
        Self { cursor: Cursor::new(run), host, keys: Keys::default() }
    }

    fn check(&mut self) -> Result<()> {
        disorder(&mut self.keys, self.host)?.map_or(Ok(()), |_| Err(Error::WrongGuess))
    }
}

impl Run for Checked<'_> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        self.check()?;
        self.keys.clear();
        self.cursor.run.next_partition()
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut len = 0;
        while len < out.len() {
            if !self.cursor.in_record() {
                if !self.cursor.advance()? {
                    break;
                }
                self.keys.push_if_new(self.cursor.key());
                if self.keys.is_full() {
                    self.check()?;
                }
            }
            len += self.cursor.take(&mut out[len..])?;
        }
        Ok(len)
    }
}
