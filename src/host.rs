//! What the collector needs from the JVM. Tests supply a host written in Rust.

use std::path::PathBuf;

use crate::batch::Incoming;
use crate::error::Result;
use crate::order::Keys;

/// The comparator and combiner methods are never called from two threads at once.
pub trait Host: Send + Sync {
    /// Fails if the calling thread was interrupted. Even an idle background thread keeps calling it.
    fn check_interrupt(&self) -> Result<()>;

    /// Shows that the task is alive, and adds to its file statistics.
    fn progress(&self, bytes_read: u64, bytes_written: u64, merged: f32) -> Result<()>;

    /// Adds to the record counters.
    fn count(&self, spilled: u64, fold_input: u64, fold_output: u64) -> Result<()>;

    fn spill_path(&self, number: u32, size: u64) -> Result<PathBuf>;

    /// The bytes that are free where the last spill path is, or none if the job rations its writes.
    fn spare_disk(&self) -> Result<u64>;

    fn output_path(&self, size: u64) -> Result<PathBuf>;

    /// Runs the job's combiner once, over one partition.
    fn combine(&self, channel: &dyn CombinerChannel) -> Result<()>;

    /// Starts a segment if `first`, passes `raw` through the job's codec, and ends it if `last`.
    fn compress(&self, raw: &[u8], first: bool, last: bool) -> Result<Vec<u8>>;

    /// The sign of the comparison of each key with the next.
    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>>;

    /// The indices of the keys in order; equal keys keep theirs.
    fn sort(&self, keys: &Keys) -> Result<Vec<i32>>;

    fn start_merge(&self, sources: usize) -> Result<()>;

    /// Gives the merge the next keys of a source, or none at its end: first of each source in
    /// turn, and from then on of the one that was picked last. Once every source has been fed,
    /// returns the sources to take from, up to the point where one has no key left.
    fn feed_merge(&self, keys: &Keys) -> Result<Vec<i32>>;
}

/// A combiner's input and output. It may use them from any thread, and both at once.
pub trait CombinerChannel: Sync {
    /// Hands the next stretch of IFile records to `deliver`; an empty one ends the input.
    fn pull(&self, deliver: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

    fn push(&self, records: &dyn Incoming) -> Result<()>;
}
