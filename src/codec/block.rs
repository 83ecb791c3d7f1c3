//! Snappy and LZ4 in the framing of Hadoop's `BlockCompressorStream`: for each chunk its length
//! and its compressed length, big-endian, and then the compressed bytes.

use byteorder::{BigEndian, ByteOrder};
use lz4::block::CompressionMode;

use crate::error::{Error, Result};
use crate::pipe::{Block, Packer};

const HEADER: usize = 8;

/// What lz4-java's high compressor uses.
const HIGH_LEVEL: i32 = 9;

pub struct Chunks<F> {
    /// A chunk must fit the reader's buffer even if it grows, so this leaves room for the worst.
    max_chunk: usize,
    compress: F,
}

pub fn snappy(buffer: usize) -> impl Packer {
    let mut encoder = snap::raw::Encoder::new();
    let compress =
        move |raw: &[u8], out: &mut [u8]| encoder.compress(raw, out).map_err(Error::codec);
    Chunks { max_chunk: buffer.saturating_sub(buffer / 6 + 32), compress }
}

pub fn lz4(buffer: usize, high: bool) -> impl Packer {
    let compress = move |raw: &[u8], out: &mut [u8]| {
        let mode = high.then_some(CompressionMode::HIGHCOMPRESSION(HIGH_LEVEL));
        lz4::block::compress_to_buffer(raw, mode, false, out).map_err(Error::codec)
    };
    Chunks { max_chunk: buffer.saturating_sub(buffer / 255 + 16), compress }
}

impl<F: FnMut(&[u8], &mut [u8]) -> Result<usize> + Send> Packer for Chunks<F> {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        let (mut start, mut len) = (0, 0);
        for piece in &mut block.pieces {
            let raw = &block.raw[start..piece.end];
            // Equal chunks, since a short one would compress badly.
            for chunk in raw.chunks(raw.len().div_ceil(raw.len().div_ceil(self.max_chunk.max(1)))) {
                // Snappy's bound is above LZ4's.
                let out = block_room(
                    &mut block.packed,
                    len,
                    HEADER + snap::raw::max_compress_len(chunk.len()),
                );
                let size = (self.compress)(chunk, &mut out[HEADER..])?;
                BigEndian::write_u32_into(&[chunk.len() as u32, size as u32], &mut out[..HEADER]);
                len += HEADER + size;
            }
            (start, piece.packed_end) = (piece.end, len);
        }
        Ok(())
    }
}

/// At least `size` bytes from `at` on. The vector never shrinks, so it is zeroed only once.
pub fn block_room(packed: &mut Vec<u8>, at: usize, size: usize) -> &mut [u8] {
    packed.resize(packed.len().max(at + size), 0);
    &mut packed[at..]
}
