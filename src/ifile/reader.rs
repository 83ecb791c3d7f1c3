//! Reads one segment of a map output as a run.

use std::io::{self, ErrorKind, Read};

use crate::base::{Error, Result};
use crate::codec::{self, Codec, Decoder};
use crate::record::{END_OF_SEGMENT, Run};

/// A run of one partition, which is current from the start. It asks for no least room in `read`.
pub struct SegmentRun {
    map: u32,
    /// Dropped with the last record, so that a short segment holds no decoder during the merge.
    decoder: Option<Decoder>,
    /// The bytes of records that have not been read.
    left: u64,
}

impl SegmentRun {
    /// `stored` is the segment without its checksum. `raw_len` is as the index has it, and `map`
    /// is for messages.
    pub fn new(
        map: u32,
        codec: Codec,
        stored: impl Read + Send + 'static,
        raw_len: u64,
    ) -> Result<Self> {
        let damaged = |source| Error::Segment { map, source };
        let left = raw_len.checked_sub(END_OF_SEGMENT.len() as u64);
        let left = left.ok_or_else(|| damaged(wrong_length()))?;
        Ok(Self { map, decoder: Some(codec::decoder(codec, stored).map_err(damaged)?), left })
    }

    fn read_records(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let Some(decoder) = &mut self.decoder else { return Ok(0) };
        let len = self.left.min(out.len() as u64) as usize;
        decoder.read_exact(&mut out[..len])?;
        self.left -= len as u64;
        if self.left == 0 {
            // Reading past the end has the codec and the source check their sums.
            let mut end = Vec::new();
            decoder.take(END_OF_SEGMENT.len() as u64 + 1).read_to_end(&mut end)?;
            if end != END_OF_SEGMENT {
                return Err(wrong_length());
            }
            self.decoder = None;
        }
        Ok(len)
    }
}

fn wrong_length() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "it does not end where its index says")
}

impl Run for SegmentRun {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        Ok((self.left > 0).then_some(0))
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        self.read_records(out).map_err(|source| Error::Segment { map: self.map, source })
    }
}
