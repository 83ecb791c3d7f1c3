//! How much native memory a reduce task may take, and how it divides that.

use std::sync::Mutex;

use super::spec::ReduceSpec;
use crate::base::process::{Footprint, Gauge};
use crate::base::{KIB, MIB, lock};

/// Large enough to hide a JNI call, small enough to stay in the second-level cache.
const BATCH: usize = 128 * KIB;

/// Under a guess each batch costs two comparisons for every run, so batches grow with the runs.
const BATCH_PER_RUN: usize = KIB;
const LARGEST_BATCH: usize = 512 * KIB;

/// The lead is this share of the budget, within bounds. The longest outlasts the turn that a
/// compiler's thread may take on the merge thread's core.
const LEAD_SHARE: usize = 8;
const LEAST_LEAD: usize = 2 * LARGEST_BATCH;
const LONGEST_LEAD: usize = 4 * MIB;

/// Stored segments leave half of the memory to early merges, but no more than this.
const MOST_FOR_EARLY_MERGES: usize = 32 * MIB;

/// The last merge's readers cannot be given back when the reducer comes to need the container's
/// room, as for a child process. So they take about what a default container has, however large.
const MOST_FOR_LAST_MERGE: usize = 64 * MIB;

/// A merge holds one block of each spill.
pub const SPILL_BLOCK: usize = 64 * KIB;

/// What the plan allows, as far as the container turns out to have it.
pub struct Allowance {
    least: usize,
    most: usize,
    gauge: Option<Mutex<Gauge>>,
}

impl Allowance {
    pub fn new(spec: &ReduceSpec) -> Self {
        let gauge = spec.container.map(|container| Mutex::new(Gauge::new(container)));
        Self { least: spec.least_native, most: spec.most_native, gauge }
    }

    /// The most that the task can hold in all, given that it has `held` bytes now.
    pub fn room(&self, held: usize) -> usize {
        let own = Footprint { resident: held as u64, virtual_size: held as u64 };
        self.gauge.as_ref().map_or(usize::MAX, |gauge| lock(gauge).room_for(own))
    }

    pub fn budget(&self, held: usize) -> Budget {
        Budget::new(self.room(held).max(self.least).min(self.most))
    }
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Budget {
    /// How far a merge may get ahead of its reader.
    lead: usize,
    /// The rest, which holds stored segments and a merge's readers.
    pub memory: usize,
    /// The part of that for readers while segments are still being fetched, and afterwards.
    pub early_merge: usize,
    pub last_merge: usize,
}

impl Budget {
    fn new(total: usize) -> Self {
        let lead = (total / LEAD_SHARE).clamp(LEAST_LEAD, LONGEST_LEAD);
        let memory = total.saturating_sub(lead);
        let early_merge = (memory / 2).min(MOST_FOR_EARLY_MERGES);
        Self { lead, memory, early_merge, last_merge: memory.min(MOST_FOR_LAST_MERGE) }
    }

    pub fn for_segments(self) -> usize {
        self.memory - self.early_merge
    }

    /// How many batches of this length make the lead.
    pub fn batches(self, batch_bytes: usize) -> usize {
        self.lead / batch_bytes.max(BATCH)
    }
}

/// For a merge of so many runs with `size` bytes in all.
pub fn batch_bytes(runs: usize, size: u64, order_is_known: bool) -> usize {
    let wanted = if order_is_known { BATCH } else { runs * BATCH_PER_RUN };
    size.min(wanted.clamp(BATCH, LARGEST_BATCH) as u64) as usize
}
