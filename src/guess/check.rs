//! Has the job's comparator check keys that were ordered by a guess.

use std::sync::Arc;

use crate::base::{Error, Result};
use crate::host::Comparator;
use crate::order::Order;
use crate::record::{BoxedRun, Cursor, Keys, Padded, Run};

/// The first stretch of keys that the comparator rejects, with what it made of them.
pub fn first_disorder<'a>(
    partitions: impl Iterator<Item = impl ExactSizeIterator<Item = Padded<'a>>>,
    comparator: &dyn Comparator,
) -> Result<Option<(Keys, Vec<i32>)>> {
    let mut keys = Keys::default();
    for partition in partitions {
        keys.clear();
        let count = partition.len();
        for (at, key) in partition.enumerate() {
            keys.push_if_new(key);
            if (keys.is_full() || at + 1 == count)
                && let Some(signs) = disorder(&mut keys, comparator)?
            {
                return Ok(Some((keys, signs)));
            }
        }
    }
    Ok(None)
}

/// The comparator's signs if it rejects `keys`. Otherwise makes room for the keys that follow.
fn disorder(keys: &mut Keys, comparator: &dyn Comparator) -> Result<Option<Vec<i32>>> {
    if keys.count() > 1 {
        let signs = comparator.compare_neighbours(keys)?;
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
    comparator: Arc<dyn Comparator>,
    keys: Keys,
    ties_by: Option<Arc<Order>>,
}

impl<'a> Checked<'a> {
    pub fn new(run: BoxedRun<'a>, comparator: Arc<dyn Comparator>) -> Self {
        Self { cursor: Cursor::new(run), comparator, keys: Keys::default(), ties_by: None }
    }

    /// For a merge by `guess` of runs that were not all sorted by it. Where they order tying keys
    /// otherwise, identical keys could pass the comparator and yet be out of emit order.
    pub fn with_ties_by(self, guess: Arc<Order>) -> Self {
        Self { ties_by: Some(guess), ..self }
    }

    fn check(&mut self) -> Result<()> {
        if self.keys.count() < 2 {
            return Ok(());
        }
        let signs = self.comparator.compare_neighbours(&self.keys)?;
        if signs.iter().any(|&sign| sign > 0) || !self.ties_are_in_order(&signs) {
            return Err(Error::WrongGuess);
        }
        self.keys.keep_last();
        Ok(())
    }

    fn ties_are_in_order(&self, signs: &[i32]) -> bool {
        let Some(guess) = &self.ties_by else { return true };
        let mut pair = [Vec::new(), Vec::new()];
        (0..signs.len()).filter(|&at| signs[at] == 0).all(|at| {
            for (key, out) in [self.keys.get(at), self.keys.get(at + 1)].iter().zip(&mut pair) {
                guess.normalize(Padded::new(key, key.len()), out);
            }
            pair[0] <= pair[1]
        })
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
