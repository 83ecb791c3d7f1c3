//! The sorted runs that wait to be merged, and what reading each of them takes.

use super::segment::Segment;
use crate::base::{KIB, Result};
use crate::codec::{self, Codec};
use crate::merge::passes;
use crate::record::{Cursor, WINDOW};
use crate::spill::{Spill, SpillStore};

/// A run's cursor, its nodes in the tree and its place in the lists.
const BOOKKEEPING: usize = 512;

/// An uncompressed file is read straight into its window, so this much of one saves system calls
/// where memory is to spare.
const LARGEST_WINDOW: usize = 64 * KIB;

pub enum Input {
    Segment(Segment),
    /// What an early merge made, and the length of its records.
    Spill(Spill, u64),
}

impl Input {
    pub fn map(&self) -> Option<u32> {
        match self {
            Self::Segment(segment) => Some(segment.map),
            Self::Spill(..) => None,
        }
    }

    pub fn bytes_in_memory(&self) -> u64 {
        match self {
            Self::Segment(segment) => segment.bytes_in_memory(),
            Self::Spill(..) => 0,
        }
    }

    /// Also returns whether it is in a file. It may take `spare` bytes more than it has to.
    pub fn open(self, spills: &SpillStore, spare: usize) -> Result<(Cursor<'static>, bool)> {
        match self {
            Self::Segment(segment) => {
                let on_disk = segment.is_on_disk();
                let direct = on_disk && matches!(segment.codec, Codec::None);
                let window = match fits_whole(&segment) {
                    Some(whole) => whole,
                    None if direct => (WINDOW + spare).min(LARGEST_WINDOW),
                    None => WINDOW,
                };
                Ok((Cursor::with_window(Box::new(segment.into_run()?), window), on_disk))
            }
            Self::Spill(spill, _) => {
                let mut run = spills.open(&spill, true)?;
                run.next_partition()?;
                Ok((Cursor::new(run), true))
            }
        }
    }
}

/// The segment's length, if all of it takes less memory than a decoder and a window.
fn fits_whole(segment: &Segment) -> Option<usize> {
    usize::try_from(segment.raw_len).ok().filter(|&len| len <= streamed(segment))
}

fn streamed(segment: &Segment) -> usize {
    codec::decoder_size(segment.codec) + WINDOW
}

impl passes::Input for Input {
    fn size(&self) -> u64 {
        match self {
            Self::Segment(segment) => segment.raw_len,
            Self::Spill(_, raw_len) => *raw_len,
        }
    }

    fn reader_bytes(&self) -> usize {
        BOOKKEEPING
            + match self {
                Self::Segment(segment) => fits_whole(segment).unwrap_or_else(|| streamed(segment)),
                Self::Spill(spill, _) => spill.reader_bytes(),
            }
    }
}
