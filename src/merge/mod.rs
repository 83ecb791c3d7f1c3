//! Merges runs, partition by partition. Among equal keys the earlier run comes first.

mod in_host;
mod loser_tree;
pub mod passes;
mod route;

use std::sync::Arc;

pub use in_host::{HostMerge, HostPicker};
use loser_tree::LoserTree;
pub use route::Route;

use crate::base::Result;
use crate::host::Comparator;
use crate::order::Order;
use crate::order::sort_key::Kind;
use crate::record::{BoxedRun, Cursor, Run};

/// The most runs in one merge. A node of the tree has 16 bits for the run.
pub const MAX_RUNS: usize = 4096;

pub fn by_order<'a>(runs: Vec<BoxedRun<'a>>, order: &Arc<Order>) -> BoxedRun<'a> {
    match order.sort_keys() {
        Kind::Number(keys) => MergedRun::boxed(runs, LoserTree::new(keys)),
        Kind::Verbatim(keys) => MergedRun::boxed(runs, LoserTree::new(keys)),
        Kind::Normalized(keys) => MergedRun::boxed(runs, LoserTree::new(keys)),
    }
}

/// For a merge with a loop of its own.
pub fn picker(order: &Arc<Order>) -> Box<dyn Picker> {
    match order.sort_keys() {
        Kind::Number(keys) => Box::new(LoserTree::new(keys)),
        Kind::Verbatim(keys) => Box::new(LoserTree::new(keys)),
        Kind::Normalized(keys) => Box::new(LoserTree::new(keys)),
    }
}

pub fn in_host<'a>(runs: Vec<BoxedRun<'a>>, comparator: Arc<dyn Comparator>) -> BoxedRun<'a> {
    MergedRun::boxed(runs, HostPicker::new(comparator))
}

/// Chooses the cursor with the least key. It never assumes that a run is sorted: a combiner's
/// output need not be.
pub trait Picker: Send {
    /// A cursor that is not in a record has reached the end of the partition.
    fn first(&mut self, cursors: &[Cursor]) -> Result<Option<usize>>;

    /// `last`, the previous choice, has moved on.
    fn next(&mut self, cursors: &[Cursor], last: usize) -> Result<Option<usize>>;
}

struct MergedRun<'a, P> {
    cursors: Vec<Cursor<'a>>,
    /// The partition at which each run stands. At first all are due to move on from this one.
    partitions: Vec<Option<u32>>,
    partition: Option<u32>,
    picker: P,
    picked: Option<usize>,
    /// The one run that has this partition, if there is no other.
    only: Option<usize>,
}

impl<'a, P: Picker + 'a> MergedRun<'a, P> {
    fn boxed(runs: Vec<BoxedRun<'a>>, picker: P) -> BoxedRun<'a> {
        let partitions = vec![Some(0); runs.len()];
        let cursors = runs.into_iter().map(Cursor::new).collect();
        Box::new(Self { cursors, partitions, partition: Some(0), picker, picked: None, only: None })
    }
}

impl<P: Picker> Run for MergedRun<'_, P> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        for (cursor, partition) in self.cursors.iter_mut().zip(&mut self.partitions) {
            if partition.is_some() && *partition == self.partition {
                *partition = cursor.run.next_partition()?;
            }
        }
        self.partition = self.partitions.iter().flatten().min().copied();
        let Some(partition) = self.partition else { return Ok(None) };
        let sources =
            (0..self.cursors.len()).filter(|&run| self.partitions[run] == Some(partition));
        self.only = sources.clone().next().filter(|_| sources.clone().count() == 1);
        if self.only.is_none() {
            for run in sources {
                self.cursors[run].advance()?;
            }
            self.picked = self.picker.first(&self.cursors)?;
        }
        Ok(self.partition)
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        if let Some(only) = self.only {
            return self.cursors[only].run.read(out);
        }
        let (mut len, mut picked) = (0, self.picked);
        while let Some(run) = picked {
            let cursor = &mut self.cursors[run];
            len += cursor.take(&mut out[len..])?;
            if cursor.in_record() {
                break;
            }
            cursor.advance()?;
            picked = self.picker.next(&self.cursors, run)?;
        }
        self.picked = picked;
        Ok(len)
    }
}
