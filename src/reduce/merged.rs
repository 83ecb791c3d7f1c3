//! A merge as its reader sees it. What the reducer has been given cannot be recalled, so a batch
//! that a guess put in order is released only once the job's comparator has checked it.

use std::sync::{Arc, OnceLock};

use super::ahead::Ahead;
use super::merger::{MergedBatch, Merger};
use crate::base::{Error, Result};
use crate::guess::{self, Guesser};
use crate::host::{Comparator, Supervisor};
use crate::merge::{self, HostPicker, Route};
use crate::order::{Order, OrderSpec};
use crate::record::{Cursor, Keys, Padded, Run};

/// The size of a short record, by which to tell from bytes whether a guess is worth making.
const SHORT_RECORD: u64 = 8;

/// How many keys the sample for a first guess is drawn from.
const CANDIDATES: usize = 16 * guess::SAMPLE;

/// Where the order of a task's merges comes from.
#[derive(Clone)]
pub enum Ordering {
    Known(Arc<Order>),
    Unknown(Arc<Guessing>),
}

pub struct Guessing {
    comparator: Arc<dyn Comparator>,
    guesser: Guesser,
    started: OnceLock<()>,
}

impl Ordering {
    pub fn new(spec: OrderSpec, comparator: Option<Arc<dyn Comparator>>) -> Result<Self> {
        let order = spec.order.validated()?;
        if spec.known {
            return Ok(Self::Known(Arc::new(order)));
        }
        let comparator = comparator.ok_or(Error::Malformed("key order"))?;
        let (guesser, started) = (Guesser::new(order), OnceLock::new());
        Ok(Self::Unknown(Arc::new(Guessing { comparator, guesser, started })))
    }

    pub fn is_known(&self) -> bool {
        matches!(self, Self::Known(_))
    }

    /// Gives the merger the best order so far, and returns whether that is a native one.
    fn apply(&self, merger: &mut Merger) -> Result<bool> {
        match self {
            Self::Known(order) => merger.order_by(merge::picker(order), false)?,
            Self::Unknown(guessing) => match guessing.guesser.guess() {
                Some(guess) => merger.order_by(merge::picker(&guess), true)?,
                None => {
                    merger
                        .order_by(Box::new(HostPicker::new(guessing.comparator.clone())), false)?;
                    return Ok(false);
                }
            },
        }
        Ok(true)
    }
}

impl Guessing {
    /// Makes the first guess from the keys that the runs have in memory.
    fn start(&self, cursors: &[Cursor]) -> Result<()> {
        let cursors = cursors.iter().step_by(cursors.len().div_ceil(guess::SAMPLE));
        let each = CANDIDATES / cursors.len();
        let keys: Vec<Padded> = cursors.flat_map(|cursor| cursor.keys_ahead().take(each)).collect();
        // A stride of the golden ratio makes neighbours of keys from all over.
        let stride = (keys.len() as f64 * 0.618) as usize | 1;
        let mut sample = Keys::default();
        for at in 0..keys.len().min(guess::SAMPLE) {
            if !sample.is_full() {
                sample.push(keys[at * stride % keys.len()]);
            }
        }
        if sample.count() > 1 { self.guesser.start(&sample, &*self.comparator) } else { Ok(()) }
    }

    /// Whether the batch is in order, and no record that is still to come belongs before its end.
    /// If not, the guess has been replaced.
    fn accepts(&self, batch: &MergedBatch) -> Result<bool> {
        let Some(last) = batch.keys.count().checked_sub(1) else { return Ok(true) };
        if !self.ascends(&batch.keys, 1)? {
            return Ok(false);
        }
        let mut pairs = Keys::default();
        for head in 0..batch.heads.count() {
            for key in [batch.keys.get(last), batch.heads.get(head)] {
                pairs.push(Padded::new(key, key.len()));
            }
            if pairs.is_full() || head + 1 == batch.heads.count() {
                if !self.ascends(&pairs, 2)? {
                    return Ok(false);
                }
                pairs.clear();
            }
        }
        Ok(true)
    }

    /// Whether every `step`th key is at most the one after it.
    fn ascends(&self, keys: &Keys, step: usize) -> Result<bool> {
        if keys.count() < 2 {
            return Ok(true);
        }
        let signs = self.comparator.compare_neighbours(keys)?;
        let ascends = signs.iter().step_by(step).all(|&sign| sign <= 0);
        if !ascends {
            self.guesser.refute(keys, &signs);
        }
        Ok(ascends)
    }
}

/// What merges have delivered.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub records: u64,
    pub from_disk: u64,
    pub route: Route,
}

impl Tally {
    pub fn and(self, other: Self) -> Self {
        Self {
            records: self.records + other.records,
            from_disk: self.from_disk + other.from_disk,
            route: self.route.max(other.route),
        }
    }
}

pub struct Merged {
    pub ahead: Ahead,
    pub tally: Tally,
    ordering: Ordering,
    batch: MergedBatch,
    /// How much of the batch [`Run::read`] has passed on.
    taken: usize,
    begun: bool,
}

impl Merged {
    /// `size` is that of all the records. Unless the order is known, this and all that follows
    /// belong on the task's thread.
    pub fn new(
        mut merger: Merger,
        size: u64,
        batches: usize,
        ordering: &Ordering,
        supervisor: Arc<Supervisor>,
    ) -> Result<Self> {
        let mut tally = Tally::default();
        if merger.cursors.len() > 1 {
            if let Ordering::Unknown(guessing) = ordering
                && size >= SHORT_RECORD * guess::WORTH_A_GUESS as u64
                && guessing.started.set(()).is_ok()
            {
                guessing.start(&merger.cursors)?;
            }
            tally.route = match (ordering, ordering.apply(&mut merger)?) {
                (Ordering::Known(_), _) => Route::Known,
                (_, true) => Route::Guessed,
                (_, false) => Route::Comparator,
            };
        }
        let ahead = Ahead::new(merger, batches, tally.route != Route::Comparator, supervisor);
        let (ordering, batch) = (ordering.clone(), MergedBatch::default());
        Ok(Self { ahead, tally, ordering, batch, taken: 0, begun: false })
    }

    /// The next batch's bytes, or none at the end.
    pub fn next(&mut self) -> Result<&[u8]> {
        self.ahead.exchange(&mut self.batch)?;
        while let Ordering::Unknown(guessing) = &self.ordering
            && !guessing.accepts(&self.batch)?
        {
            self.ahead.redo(&self.batch, |merger| self.ordering.apply(merger))?;
            if guessing.guesser.guess().is_none() {
                self.tally.route = Route::Comparator;
            }
            self.ahead.exchange(&mut self.batch)?;
        }
        self.tally.records += self.batch.records;
        self.tally.from_disk += self.batch.from_disk;
        Ok(self.batch.bytes())
    }
}

impl Run for Merged {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        Ok((!std::mem::replace(&mut self.begun, true)).then_some(0))
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        if self.taken == self.batch.bytes().len() {
            self.next()?;
            self.taken = 0;
        }
        let rest = &self.batch.bytes()[self.taken..];
        let count = rest.len().min(out.len());
        out[..count].copy_from_slice(&rest[..count]);
        self.taken += count;
        Ok(count)
    }
}

impl Drop for Merged {
    fn drop(&mut self) {
        self.ahead.close();
    }
}
