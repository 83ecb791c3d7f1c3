//! Batches on their way into buffers, and the buffers that wait for them. Nothing here blocks.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::MapSpec;
use super::budget::Budget;
use crate::base::Result;
use crate::buffer::{Buffer, Meter};
use crate::fold::Fold;
use crate::record::Batch;

/// One for the mapper to hand over while the others wait or are taken in.
pub const BATCHES: usize = 4;

pub struct Pending {
    pub batch: Batch,
    /// The records that are in the ledger and may go to a buffer, but are not yet in one.
    pub entered: Range<usize>,
    /// Whether the record after those is in the ledger too, as the first of a new run.
    pub run_ends: bool,
}

pub struct Intake {
    pub idle_batches: Vec<Batch>,
    pub pending: VecDeque<Pending>,
    /// How large a buffer may be at present.
    pub capacity: usize,
    /// Whether, as the last sort found, grouping pays.
    pub keys_repeat: bool,
    /// Until the output proves larger than all buffers, nothing is stored to make room.
    overflowed: bool,
    /// Whether a thread has the active buffer.
    taking: bool,
    active: Option<Buffer>,
    free: Vec<Buffer>,
    /// Buffers are made when they are needed, and made anew when the capacity changes.
    unmade: usize,
    partitions: u32,
    fold: Option<Fold>,
    meter: Arc<Meter>,
}

impl Intake {
    pub fn new(spec: &MapSpec, budget: &Budget, fold: Option<Fold>) -> Self {
        Self {
            idle_batches: (0..BATCHES).map(|_| Batch::new(spec.batch_bytes)).collect(),
            pending: VecDeque::new(),
            capacity: budget.buffer_capacity(),
            keys_repeat: false,
            overflowed: false,
            taking: false,
            active: None,
            free: Vec::new(),
            unmade: budget.buffers,
            partitions: spec.partitions,
            fold,
            meter: budget.meter.clone(),
        }
    }

    fn has_spare(&self) -> bool {
        self.unmade + self.free.len() > 0
    }

    pub fn is_taking(&self) -> bool {
        self.taking
    }

    pub fn can_take(&self) -> bool {
        !self.taking && (self.active.is_some() || self.has_spare())
    }

    pub fn all_taken(&self) -> bool {
        self.pending.is_empty() && !self.taking
    }

    /// Whether a buffer will soon be needed.
    pub fn runs_short(&self) -> bool {
        self.overflowed && !self.has_spare()
    }

    /// Whether records have nowhere to go.
    pub fn is_stuck(&self) -> bool {
        !self.taking && !self.can_take()
    }

    pub fn borrow_active(&mut self) -> Result<Option<Buffer>> {
        if !self.can_take() {
            return Ok(None);
        }
        self.taking = true;
        if let Some(active) = self.active.take() {
            return Ok(Some(active));
        }
        let mut buffer = match self.free.pop() {
            Some(buffer) => buffer,
            None => {
                self.unmade -= 1;
                Buffer::new(self.capacity, self.partitions, self.fold, self.meter.clone())?
            }
        };
        buffer.open(self.keys_repeat);
        Ok(Some(buffer))
    }

    pub fn return_active(&mut self, buffer: Buffer) {
        self.overflowed |= !self.has_spare() && buffer.is_nearly_full();
        (self.active, self.taking) = (Some(buffer), false);
    }

    pub fn active_is_too_large(&self) -> bool {
        self.active.as_ref().is_some_and(|buffer| buffer.capacity() > self.capacity)
    }

    /// The active buffer, if it has records. The next record starts another.
    pub fn end_active(&mut self) -> Option<Buffer> {
        let buffer = self.active.take()?;
        self.overflowed |= !self.has_spare();
        if buffer.records > 0 {
            return Some(buffer);
        }
        self.recycle(1, vec![buffer]);
        None
    }

    /// Takes back `count` buffers, of which `buffers` still exist.
    pub fn recycle(&mut self, count: usize, buffers: Vec<Buffer>) {
        self.unmade += count - buffers.len();
        self.free.extend(buffers);
        self.set_capacity(self.capacity);
    }

    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
        self.unmade += self.free.extract_if(.., |buffer| buffer.capacity() != capacity).count();
    }

    pub fn drop_free(&mut self) {
        self.unmade += self.free.drain(..).count();
    }
}
