//! Hadoop's codecs. Each is either a packer, which compresses a stretch of a segment on any thread,
//! or a stream, which sees a segment's stretches in order.

mod block;
mod decode;
mod stream;

use std::sync::Arc;

pub use block::Framer;
pub use decode::{Decoder, decoder, decoder_size};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::host::Compressor;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "UPPERCASE", rename_all_fields = "camelCase")]
#[serde(deny_unknown_fields)]
pub enum Codec {
    None,
    /// `buffer` is the size of the reader's buffers, which every frame must fit.
    Snappy {
        buffer: usize,
    },
    Lz4 {
        buffer: usize,
        high: bool,
    },
    Deflate {
        gzip: bool,
        level: i32,
    },
    Bzip2 {
        block_size: u32,
    },
    Zstd {
        level: i32,
    },
    /// The host's own.
    Callback,
}

/// A stretch of one segment, as it is and as the packer left it.
pub struct Stretch<'a> {
    pub raw: &'a mut [u8],
    pub packed: &'a mut [u8],
    pub first: bool,
    pub last: bool,
}

/// Takes a segment's stored bytes, and may overwrite them.
pub type Emit<'a> = dyn FnMut(&mut [u8]) -> Result<()> + 'a;

pub trait Stream: Send {
    fn write(&mut self, stretch: Stretch, emit: &mut Emit) -> Result<()>;
}

impl<F: FnMut(Stretch, &mut Emit) -> Result<()> + Send> Stream for F {
    fn write(&mut self, stretch: Stretch, emit: &mut Emit) -> Result<()> {
        self(stretch, emit)
    }
}

pub fn packer(codec: Codec) -> Option<Framer> {
    match codec {
        Codec::Snappy { buffer } => Some(block::snappy(buffer)),
        Codec::Lz4 { buffer, high } => Some(block::lz4(buffer, high)),
        Codec::Deflate { gzip, level } => Some(block::deflate(gzip, level)),
        Codec::None | Codec::Bzip2 { .. } | Codec::Zstd { .. } | Codec::Callback => None,
    }
}

/// Compresses `raw` so that it can follow other such pieces in one segment.
pub fn pack_apart(codec: Codec, raw: &[u8]) -> Result<Vec<u8>> {
    if let Codec::Zstd { level } = codec {
        return zstd::bulk::compress(raw, level).map_err(Error::codec);
    }
    let mut packed = Vec::new();
    let len = packer(codec).ok_or(Error::Malformed("codec"))?.append(raw, &mut packed, 0)?;
    packed.truncate(len);
    Ok(packed)
}

/// `host` is needed for [`Codec::Callback`] alone.
pub fn stream(codec: Codec, host: Option<Arc<dyn Compressor>>) -> Result<Box<dyn Stream>> {
    Ok(match codec {
        Codec::None => Box::new(|stretch: Stretch, emit: &mut Emit| emit(stretch.raw)),
        Codec::Snappy { .. } | Codec::Lz4 { .. } | Codec::Deflate { .. } => {
            Box::new(|stretch: Stretch, emit: &mut Emit| emit(stretch.packed))
        }
        Codec::Bzip2 { block_size } => Box::new(stream::bzip2(block_size.clamp(1, 9))),
        Codec::Zstd { level } => Box::new(stream::zstd(level)?),
        Codec::Callback => {
            let host = host.ok_or(Error::Malformed("codec"))?;
            Box::new(move |stretch: Stretch, emit: &mut Emit| {
                emit(&mut host.compress(stretch.raw, stretch.first, stretch.last)?)
            })
        }
    })
}
