//! The codecs whose frames are compressed apart, and so on either thread.

use byteorder::{BigEndian, ByteOrder};
use libdeflater::{CompressionLvl, Compressor};
use lz4::block::CompressionMode;

use crate::base::{Error, Result};

/// What lz4-java's high compressor uses.
const HIGH_LEVEL: i32 = 9;

/// A frame's length and its compressed length.
const FRAME_HEADER: usize = 8;

type Compress = dyn FnMut(&[u8], &mut [u8]) -> Result<usize> + Send;

/// Compresses bytes as frames that stand alone.
pub struct Framer {
    max_frame: usize,
    compress: Box<Compress>,
}

/// The margins of this and the next are those that Hadoop's writers leave for growth.
pub fn snappy(buffer: usize) -> Framer {
    let mut encoder = snap::raw::Encoder::new();
    framed(buffer.saturating_sub(buffer / 6 + 32), move |raw, out| {
        encoder.compress(raw, out).map_err(Error::codec)
    })
}

pub fn lz4(buffer: usize, high: bool) -> Framer {
    framed(buffer.saturating_sub(buffer / 255 + 16), move |raw, out| {
        let mode = high.then_some(CompressionMode::HIGHCOMPRESSION(HIGH_LEVEL));
        lz4::block::compress_to_buffer(raw, mode, false, out).map_err(Error::codec)
    })
}

/// The framing of Hadoop's `BlockCompressorStream`: a frame's length and its compressed length,
/// big-endian, come before it. A frame of `max_frame` fits the reader's buffer even if it grows.
fn framed(
    max_frame: usize,
    mut compress: impl FnMut(&[u8], &mut [u8]) -> Result<usize> + Send + 'static,
) -> Framer {
    let compress = move |raw: &[u8], out: &mut [u8]| {
        let (header, out) = out.split_at_mut(FRAME_HEADER);
        let size = compress(raw, out)?;
        BigEndian::write_u32_into(&[raw.len() as u32, size as u32], header);
        Ok(header.len() + size)
    };
    Framer { max_frame: max_frame.max(1), compress: Box::new(compress) }
}

/// Each frame is a whole zlib stream or gzip member. Hadoop's `DecompressorStream` reads on from
/// one to the next, as it does in concatenated files.
pub fn deflate(gzip: bool, level: i32) -> Framer {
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
    Framer { max_frame: usize::MAX, compress: Box::new(compress) }
}

impl Framer {
    /// Puts the frames for `raw` into `packed` from `end` on, and returns where they end.
    pub fn append(&mut self, raw: &[u8], packed: &mut Vec<u8>, mut end: usize) -> Result<usize> {
        // Equal frames, since a short one would compress badly.
        for frame in raw.chunks(raw.len().div_ceil(raw.len().div_ceil(self.max_frame))) {
            // Snappy can grow the most. The vector never shrinks, so it is zeroed only once.
            let most = end + FRAME_HEADER + snap::raw::max_compress_len(frame.len());
            packed.resize(packed.len().max(most), 0);
            end += (self.compress)(frame, &mut packed[end..])?;
        }
        Ok(end)
    }
}
