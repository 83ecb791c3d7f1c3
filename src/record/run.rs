//! The one source of sorted records.

use crate::base::Result;

/// The longest record that is built in place. A longer one is always streamed.
pub const SMALL_RECORD: usize = 8 << 10;

/// The least room that a caller of [`Run::read`] offers: a small record, its header and padding.
pub const MIN_READ: usize = SMALL_RECORD + 64;

/// Records by ascending partition, as a stream of bytes, so that a record of any size can pass.
/// Within a partition they are in key order, unless a combiner wrote them otherwise.
pub trait Run: Send {
    /// Moves to the next partition that has records. The previous one has been read to its end.
    fn next_partition(&mut self) -> Result<Option<u32>>;

    /// Puts the partition's next bytes at the start of `out`, and may overwrite the rest of it.
    /// Returns their number, which is zero from the partition's end on.
    fn read(&mut self, out: &mut [u8]) -> Result<usize>;
}

/// A `BoxedRun<'static>` owns what it reads, and so can live from one call of the host to the next.
pub type BoxedRun<'a> = Box<dyn Run + 'a>;
