//! Hadoop's codecs. Each is either a packer, which compresses blocks on any thread, or a
//! stream, which sees the parts of a segment in order.

mod block;
mod stream;

use std::sync::Arc;

use crate::error::Result;
use crate::host::Host;
use crate::pipe::Packer;
use crate::plan::Codec;

/// A stretch of one segment, as it is and as the packer left it.
pub struct Part<'a> {
    pub raw: &'a mut [u8],
    pub packed: &'a mut [u8],
    pub first: bool,
    pub last: bool,
}

/// Takes a segment's stored bytes, and may overwrite them.
pub type Emit<'a> = dyn FnMut(&mut [u8]) -> Result<()> + 'a;

pub trait Stream: Send {
    fn write(&mut self, part: Part, emit: &mut Emit) -> Result<()>;
}

impl<F: FnMut(Part, &mut Emit) -> Result<()> + Send> Stream for F {
    fn write(&mut self, part: Part, emit: &mut Emit) -> Result<()> {
        self(part, emit)
    }
}

pub fn packer(codec: Codec) -> Option<Box<dyn Packer>> {
    match codec {
        Codec::Snappy { buffer } => Some(Box::new(block::snappy(buffer))),
        Codec::Lz4 { buffer, high } => Some(Box::new(block::lz4(buffer, high))),
        Codec::Deflate { gzip, level } => Some(Box::new(block::deflate(gzip, level))),
        Codec::None | Codec::Bzip2 { .. } | Codec::Zstd { .. } | Codec::Callback => None,
    }
}

pub fn stream(codec: Codec, host: &Arc<dyn Host>) -> Result<Box<dyn Stream>> {
    Ok(match codec {
        Codec::None => Box::new(|part: Part, emit: &mut Emit| emit(part.raw)),
        Codec::Snappy { .. } | Codec::Lz4 { .. } | Codec::Deflate { .. } => {
            Box::new(|part: Part, emit: &mut Emit| emit(part.packed))
        }
        Codec::Bzip2 { block_size } => Box::new(stream::bzip2(block_size)),
        Codec::Zstd { level } => Box::new(stream::zstd(level)?),
        Codec::Callback => {
            let host = host.clone();
            Box::new(move |part: Part, emit: &mut Emit| {
                emit(&mut host.compress(part.raw, part.first, part.last)?)
            })
        }
    })
}
