//! The codecs whose chunks are compressed apart, and so on either thread.

use byteorder::{BigEndian, ByteOrder};
use libdeflater::{CompressionLvl, Compressor};
use lz4::block::CompressionMode;

use crate::error::{Error, Result};
use crate::pipe::{Block, Packer};

/// What lz4-java's high compressor uses.
const HIGH_LEVEL: i32 = 9;

struct Chunks<F> {
    max_chunk: usize,
    compress: F,
}

pub fn snappy(buffer: usize) -> impl Packer {
    let mut encoder = snap::raw::Encoder::new();
    framed(buffer.saturating_sub(buffer / 6 + 32), move |raw, out| {
        encoder.compress(raw, out).map_err(Error::codec)
    })
}

pub fn lz4(buffer: usize, high: bool) -> impl Packer {
    framed(buffer.saturating_sub(buffer / 255 + 16), move |raw, out| {
        let mode = high.then_some(CompressionMode::HIGHCOMPRESSION(HIGH_LEVEL));
        lz4::block::compress_to_buffer(raw, mode, false, out).map_err(Error::codec)
    })
}

/// The framing of Hadoop's `BlockCompressorStream`: a chunk's length and its compressed length,
/// big-endian, come before it. A chunk of `max_chunk` fits the reader's buffer even if it grows.
fn framed(
    max_chunk: usize,
    mut compress: impl FnMut(&[u8], &mut [u8]) -> Result<usize> + Send,
) -> impl Packer {
    let compress = move |raw: &[u8], out: &mut [u8]| {
        let (header, out) = out.split_at_mut(8);
        let size = compress(raw, out)?;
        BigEndian::write_u32_into(&[raw.len() as u32, size as u32], header);
        Ok(header.len() + size)
    };
    Chunks { max_chunk: max_chunk.max(1), compress }
}

/// Each chunk is a whole zlib stream or gzip member. Hadoop's `DecompressorStream` reads on from
/// one to the next, as it does in concatenated files.
pub fn deflate(gzip: bool, level: i32) -> impl Packer {
    // In the middle of the range libdeflate searches less than zlib, and can come out 5% larger.
    let level = if (5..=7).contains(&level) { level + 1 } else { level };
    let mut compressor = Compressor::new(CompressionLvl::new(level).unwrap_or_default());
    let compress = move |raw: &[u8], out: &mut [u8]| {
        let size = if gzip {
            compressor.gzip_compress(raw, out)
        } else {
            compressor.zlib_compress(raw, out)
        };
        size.map_err(Error::codec)
    };
    Chunks { max_chunk: usize::MAX, compress }
}

impl<F: FnMut(&[u8], &mut [u8]) -> Result<usize> + Send> Packer for Chunks<F> {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        let (mut start, mut len) = (0, 0);
        for piece in &mut block.pieces {
            let raw = &block.raw[start..piece.end];
            // Equal chunks, since a short one would compress badly.
            for chunk in raw.chunks(raw.len().div_ceil(raw.len().div_ceil(self.max_chunk))) {
                // Snappy can grow the most. The vector never shrinks, so it is zeroed only once.
                let most = len + 8 + snap::raw::max_compress_len(chunk.len());
                block.packed.resize(block.packed.len().max(most), 0);
                len += (self.compress)(chunk, &mut block.packed[len..])?;
            }
            (start, piece.packed_end) = (piece.end, len);
        }
        Ok(())
    }
}
