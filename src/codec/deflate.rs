//! zlib and gzip. Blocks are deflated apart, each primed with the bytes before it and ended on a
//! byte boundary, so that two threads can work on what readers see as one stream.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Status, Strategy};

use super::block::block_room;
use super::{Emit, Part, Stream};
use crate::error::{Error, Result};
use crate::pipe::{Block, Packer};

pub const WINDOW: usize = 32 << 10;

pub struct Deflater(Deflate);

impl Deflater {
    pub fn new(level: i32, strategy: i32) -> Self {
        // This library's level 1 has fixed Huffman codes; its level 2 is zlib's level 1.
        let level = if level == 1 { 2 } else { level };
        let strategy = Strategy::try_from(strategy).unwrap_or_default();
        let window_bits = -(WINDOW.ilog2() as i32);
        Self(Deflate::new_with_config(DeflateConfig {
            level,
            strategy,
            window_bits,
            ..DeflateConfig::default()
        }))
    }
}

impl Packer for Deflater {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        let (mut start, mut len) = (0, 0);
        for piece in &mut block.pieces {
            let (deflate, raw) = (&mut self.0, &block.raw[start..piece.end]);
            deflate.reset();
            if start == 0 && !block.history.is_empty() {
                deflate.set_dictionary(&block.history).map_err(Error::codec)?;
            }
            let out = block_room(&mut block.packed, len, raw.len() + raw.len() / 4 + 64);
            let flush = if piece.last { DeflateFlush::Finish } else { DeflateFlush::SyncFlush };
            let status = deflate.compress(raw, out, flush).map_err(Error::codec)?;
            let size = deflate.total_out() as usize;
            if size == out.len() || piece.last != (status == Status::StreamEnd) {
                return Err(Error::codec(status));
            }
            len += size;
            (start, piece.packed_end) = (piece.end, len);
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Zlib {
    adler: u32,
}

impl Stream for Zlib {
    fn write(&mut self, part: Part, emit: &mut Emit) -> Result<()> {
        if part.first {
            self.adler = 1;
            emit(&mut [0x78, 0x9c])?;
        }
        self.adler = zlib_rs::adler32::adler32(self.adler, part.raw);
        emit(part.packed)?;
        if part.last { emit(&mut self.adler.to_be_bytes()) } else { Ok(()) }
    }
}

#[derive(Default)]
pub struct Gzip {
    crc: crc32fast::Hasher,
    len: u32,
}

impl Stream for Gzip {
    fn write(&mut self, part: Part, emit: &mut Emit) -> Result<()> {
        if part.first {
            emit(&mut [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0])?;
        }
        self.crc.update(part.raw);
        self.len = self.len.wrapping_add(part.raw.len() as u32);
        emit(part.packed)?;
        if !part.last {
            return Ok(());
        }
        let Self { crc, len } = std::mem::take(self);
        emit([crc.finalize(), len].map(u32::to_le_bytes).as_flattened_mut())
    }
}
