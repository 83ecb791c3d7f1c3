//! One map's segment, stored as it came: how it is taken in, and how it is read back.

use std::io::{self, ErrorKind, Read};

use crc32fast::Hasher;

use super::fetches::Header;
use super::store::{Extent, Store};
use crate::base::{KIB, Result};
use crate::codec::{self, Codec};
use crate::ifile::SegmentRun;
use crate::spill::Compression;

/// What the kernel is asked to read at a time, so that a spinning disk spends less time seeking
/// among the runs than reading.
const READ_AHEAD: u64 = 2 << 20;

/// A merge holds one such chunk of each repacked segment.
const REPACKED_CHUNK: usize = 64 * KIB;

#[derive(Clone)]
pub struct Segment {
    pub map: u32,
    pub codec: Codec,
    /// Uncompressed, with the end marker.
    pub raw_len: u64,
    /// Without the checksum.
    pub extents: Vec<Extent>,
    pub crc: u32,
}

impl Segment {
    /// Whether most of it is.
    pub fn is_on_disk(&self) -> bool {
        2 * self.bytes_in_memory() < self.extents.iter().map(|extent| extent.len).sum()
    }

    pub fn bytes_in_memory(&self) -> u64 {
        self.extents.iter().filter(|extent| !extent.is_on_disk()).map(|extent| extent.len).sum()
    }

    /// Fails at its end unless the bytes have the segment's checksum. Lets go of them as it reads.
    pub fn into_stored(mut self) -> impl Read + Send {
        self.extents.reverse();
        Stored { extents: self.extents, crc: Hasher::new(), expected: self.crc, asked_for: 0 }
    }

    pub fn into_run(self) -> Result<SegmentRun> {
        let Self { map, codec, raw_len, .. } = self;
        SegmentRun::new(map, codec, self.into_stored(), raw_len)
    }
}

struct Stored {
    /// The next is the last.
    extents: Vec<Extent>,
    crc: Hasher,
    expected: u32,
    /// How much of the next extent the kernel has been asked for.
    asked_for: u64,
}

impl Read for Stored {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let Some(extent) = self.extents.last_mut() else { return Ok(0) };
        let len = extent.len.min(out.len() as u64);
        let ahead = if self.asked_for <= len { extent.len.min(READ_AHEAD) } else { 0 };
        let out = &mut out[..len as usize];
        extent.read(out, ahead)?;
        self.crc.update(out);
        self.asked_for = self.asked_for.max(ahead).saturating_sub(len);
        (extent.start, extent.len) = (extent.start + len, extent.len - len);
        self.extents.pop_if(|extent| extent.len == 0);
        if self.extents.is_empty() && self.crc.clone().finalize() != self.expected {
            return Err(io::Error::new(ErrorKind::InvalidData, "Checksum error on a local disk"));
        }
        Ok(out.len())
    }
}

/// A segment on its way into the store.
pub struct Arrival {
    segment: Segment,
    /// Whether the bytes come decoded, and are to be compressed as they are stored.
    repacks: bool,
    buffer: Vec<u8>,
    /// The stored length that the map's index gives, and the length so far.
    pub announced: u64,
    len: u64,
    /// How much of the last extent is not written yet.
    room: u64,
    crc: Hasher,
}

impl Arrival {
    /// A codec that only Java has is undone there, as the merge must not call the job's code.
    pub fn new(header: Header, codec: Codec, repacking: Compression) -> Self {
        let Header { map, stored_len: announced, raw_len } = header;
        let repacks = matches!(codec, Codec::Callback);
        let codec = match repacking.zstd_level() {
            _ if !repacks => codec,
            Some(level) => Codec::Zstd { level },
            None => Codec::Lz4 { buffer: REPACKED_CHUNK, high: false },
        };
        let segment = Segment { map, codec, raw_len, extents: Vec::new(), crc: 0 };
        Self {
            segment,
            repacks,
            buffer: Vec::new(),
            announced,
            len: 0,
            room: 0,
            crc: Hasher::new(),
        }
    }

    /// `copy` fills its argument with the next `len` bytes.
    pub fn append(
        &mut self,
        store: &Store,
        len: usize,
        copy: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        self.buffer.resize(len, 0);
        copy(&mut self.buffer)?;
        if self.repacks {
            self.buffer = codec::pack_apart(self.segment.codec, &self.buffer)?;
        }
        let mut bytes = &mut self.buffer[..];
        self.crc.update(bytes);
        while !bytes.is_empty() {
            if self.room == 0 {
                // Repacked bytes may outrun the announced length. Their extents then double.
                let wanted = self.announced.abs_diff(self.len).max(bytes.len() as u64);
                let extent = store.allocate(wanted)?;
                self.room = extent.len;
                self.segment.extents.push(extent);
            }
            let (piece, rest) = bytes.split_at_mut(bytes.len().min(self.room as usize));
            let extent = &self.segment.extents[self.segment.extents.len() - 1];
            extent.write(extent.len - self.room, piece)?;
            (self.len, self.room) = (self.len + piece.len() as u64, self.room - piece.len() as u64);
            bytes = rest;
        }
        Ok(())
    }

    /// The segment, with the checksum of what was stored.
    pub fn finish(mut self) -> Segment {
        if let Some(last) = self.segment.extents.last_mut() {
            last.len -= self.room;
        }
        self.segment.extents.shrink_to_fit();
        Segment { crc: self.crc.finalize(), ..self.segment }
    }
}
