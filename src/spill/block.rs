//! A spill's block: its header, its checksum and its compression.

use std::io;
use std::sync::Arc;

use byteorder::{ByteOrder, LittleEndian};
use lz4::block::CompressionMode;
use serde::{Deserialize, Serialize};

use super::parts::{PartWriter, Parts};
use crate::base::Result;
use crate::io::cipher::Cipher;
use crate::io::pipe::{Block, Committer, Packer};

pub const HEADER: usize = 12;

/// A fifth faster than the default, for a few percent more disk.
const LZ4_MODE: CompressionMode = CompressionMode::FAST(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Compression {
    None,
    Lz4,
    /// Denser than Snappy and LZ4, and nearly as quick.
    QuickZstd,
    /// As dense as zlib.
    Zstd,
}

impl Compression {
    pub fn zstd_level(self) -> Option<i32> {
        match self {
            Self::None | Self::Lz4 => None,
            Self::QuickZstd => Some(1),
            Self::Zstd => Some(6),
        }
    }

    /// `None` if the result does not fit `out`.
    fn compress(self, raw: &[u8], out: &mut [u8]) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Lz4 => lz4::block::compress_to_buffer(raw, Some(LZ4_MODE), false, out).ok(),
            Self::QuickZstd | Self::Zstd => {
                zstd::bulk::compress_to_buffer(raw, out, self.zstd_level()?).ok()
            }
        }
    }

    pub(super) fn decompress(self, packed: &[u8], out: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::None => Err(io::ErrorKind::InvalidData.into()),
            Self::Lz4 => lz4::block::decompress_to_buffer(packed, Some(out.len() as i32), out),
            Self::QuickZstd | Self::Zstd => zstd::bulk::decompress_to_buffer(packed, out),
        }
    }
}

/// The header for a block's stored bytes.
pub fn header(stored: &[u8], len: usize) -> [u8; HEADER] {
    let mut header = [0; HEADER];
    LittleEndian::write_u32_into(&[stored.len() as u32, len as u32], &mut header[4..]);
    let mut crc = crc32fast::Hasher::new();
    crc.update(&header[4..]);
    crc.update(stored);
    LittleEndian::write_u32(&mut header, crc.finalize());
    header
}

/// The stored length, and that of the contents.
pub fn lengths(header: &[u8]) -> (usize, usize) {
    (LittleEndian::read_u32(&header[4..]) as usize, LittleEndian::read_u32(&header[8..]) as usize)
}

/// Leaves the header in `packed`, and after it the contents if they shrank.
pub struct SpillPacker {
    compression: Compression,
    destination: Arc<Parts>,
}

impl SpillPacker {
    pub fn new(compression: Compression, destination: Arc<Parts>) -> Self {
        Self { compression, destination }
    }
}

impl Packer for SpillPacker {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        let mut len = block.boundaries.last().map_or(0, |boundary| boundary.end);
        let table = block.boundaries.iter().flat_map(|at| [at.partition, at.end as u32]);
        for number in table.chain([block.boundaries.len() as u32]) {
            LittleEndian::write_u32(&mut block.raw[len..], number);
            len += 4;
        }
        let contents = &block.raw[..len];
        // Stock does not compress what it holds in memory either.
        let compresses = self.compression != Compression::None && self.destination.is_on_disk();
        block.packed.resize(HEADER + if compresses { block.raw.len() } else { 0 }, 0);
        let (head, packed) = block.packed.split_at_mut(HEADER);
        let shrunk =
            compresses.then(|| self.compression.compress(contents, &mut packed[..len - 1]));
        let stored = shrunk.flatten().map_or(contents, |size| &packed[..size]);
        head.copy_from_slice(&header(stored, len));
        Ok(())
    }
}

pub struct SpillCommitter {
    pub out: PartWriter,
    pub cipher: Option<Cipher>,
}

impl SpillCommitter {
    fn write(&mut self, bytes: &mut [u8]) -> Result<u64> {
        if let Some(cipher) = &mut self.cipher {
            cipher.apply(bytes);
        }
        self.out.write(bytes)
    }
}

impl Committer for SpillCommitter {
    fn commit(&mut self, block: &mut Block) -> Result<u64> {
        let (stored, len) = lengths(&block.packed);
        if stored == len {
            Ok(self.write(&mut block.packed[..HEADER])? + self.write(&mut block.raw[..len])?)
        } else {
            self.write(&mut block.packed[..HEADER + stored])
        }
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
