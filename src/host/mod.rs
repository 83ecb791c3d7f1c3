//! What the engine needs from the JVM: one small trait for each job. Tests supply them in Rust.

mod supervisor;

use std::path::PathBuf;

pub use supervisor::Supervisor;

use crate::base::Result;
use crate::record::{Incoming, Keys};

/// Keeps the host's account of the task. Any thread may call it.
pub trait Monitor: Send + Sync {
    /// The calling thread has waited a while in vain. Fails if it has been interrupted.
    fn idle(&self) -> Result<()>;

    /// Shows that the task is alive, and adds to its file statistics.
    fn progress(&self, bytes_read: u64, bytes_written: u64) -> Result<()>;
}

/// Chooses among the local disks. Any thread may call it.
pub trait Files: Send + Sync {
    /// A path that is new each time, as are those made by adding a dot and a number to it. `size`
    /// is an upper estimate of what will be written there.
    fn spill_path(&self, size: u64) -> Result<PathBuf>;
}

/// Stands for a comparison at which the comparator threw, and for those after it. It is above
/// zero, so it fails a check; it does not fail the task, as stock might never have compared the two.
pub const THREW: i32 = i32::MAX;

/// The job's comparator. It is never called from two threads at once, through a merge either.
pub trait Comparator: Send + Sync {
    /// The sign of the comparison of each key with the next, or [`THREW`].
    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>>;

    /// The indices of the keys in order; equal keys keep theirs. An index may be complemented to
    /// say that its key ties with the one before.
    fn sort(&self, keys: &Keys) -> Result<Vec<i32>>;

    fn start_merge(&self, sources: usize) -> Result<Box<dyn KeyMerge>>;
}

/// One merge of keys by the job's comparator.
pub trait KeyMerge: Send {
    /// Gives the merge the next keys of a source, or none at its end: first of each source in
    /// turn, and from then on of the one that was picked last. Once every source has been fed,
    /// returns the sources to take from, up to the point where one has no key left.
    fn feed(&mut self, keys: &Keys) -> Result<Vec<i32>>;
}

/// The job's combiner. Its runs never overlap.
pub trait Combiner: Send + Sync {
    /// Runs it once, over one partition.
    fn combine(&self, channel: &dyn CombinerChannel) -> Result<()>;
}

/// A combiner's input and output. It may use them from any thread, and both at once.
pub trait CombinerChannel: Sync {
    /// Hands the next IFile records, up to `most` bytes of them, to `deliver`; none end the input.
    /// Records with identical keys come after a mark, which `combine/series.rs` describes.
    fn pull(&self, most: usize, deliver: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

    fn push(&self, records: &dyn Incoming) -> Result<()>;
}

/// A codec that only the host has.
pub trait Compressor: Send + Sync {
    /// Starts a segment if `first`, compresses `raw`, and ends the segment if `last`.
    fn compress(&self, raw: &[u8], first: bool, last: bool) -> Result<Vec<u8>>;
}

/// The host's heap. Any thread may call it.
pub trait Heap: Send + Sync {
    /// `None` if the heap has no room.
    fn allocate(&self, size: usize) -> Result<Option<Box<dyn Chunk>>>;
}

/// Memory that is reached only by copying, and is given back when this is dropped.
pub trait Chunk: Send {
    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()>;

    fn read(&self, offset: usize, out: &mut [u8]) -> Result<()>;
}
