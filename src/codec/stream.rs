//! bzip2 and Zstandard, which Hadoop reads as one stream or frame for each segment.

use std::io::Write;

use bzip2::write::BzEncoder;
use zstd::stream::raw::{CParameter, Encoder, InBuffer, Operation, OutBuffer};

use super::{Emit, Stream, Stretch};
use crate::base::{Error, Result};

/// From this level on, zstd's own tables would take 40 MB and more.
const LARGE_TABLES_FROM: i32 = 10;

/// A bzip2 level stands for 100,000 bytes, of which its first step can waste a fifth.
const BYTES_PER_LEVEL: u32 = 75_000;

pub fn bzip2(block_size: u32) -> impl Stream {
    let mut open = None;
    move |stretch: Stretch, emit: &mut Emit| {
        // A stream's tables go by its block size, and a short segment needs only the smallest.
        let needed = if stretch.first && stretch.last {
            stretch.raw.len() as u32 / BYTES_PER_LEVEL + 1
        } else {
            block_size
        };
        let level = bzip2::Compression::new(needed.min(block_size));
        let encoder = open.get_or_insert_with(|| BzEncoder::new(Vec::new(), level));
        encoder.write_all(stretch.raw).map_err(Error::codec)?;
        if stretch.last {
            encoder.try_finish().map_err(Error::codec)?;
        }
        emit(encoder.get_mut())?;
        encoder.get_mut().clear();
        if stretch.last {
            open = None;
        }
        Ok(())
    }
}

pub fn zstd(level: i32) -> Result<impl Stream> {
    let mut encoder = Encoder::new(level).map_err(Error::codec)?;
    if level >= LARGE_TABLES_FROM {
        for parameter in
            [CParameter::WindowLog(22), CParameter::HashLog(21), CParameter::ChainLog(21)]
        {
            encoder.set_parameter(parameter).map_err(Error::codec)?;
        }
    }
    let mut buffer = vec![0; zstd::zstd_safe::CCtx::out_size()];
    Ok(move |stretch: Stretch, emit: &mut Emit| {
        if stretch.first && stretch.last {
            // Lets a short segment start with small tables.
            encoder.set_pledged_src_size(Some(stretch.raw.len() as u64)).map_err(Error::codec)?;
        }
        let mut input = InBuffer::around(stretch.raw);
        let mut done = false;
        while !done {
            let mut output = OutBuffer::around(&mut buffer[..]);
            done = if input.pos() < input.src.len() {
                encoder.run(&mut input, &mut output).map_err(Error::codec)?;
                !stretch.last && input.pos() == input.src.len()
            } else {
                encoder.finish(&mut output, true).map_err(Error::codec)? == 0
            };
            let len = output.pos();
            emit(&mut buffer[..len])?;
        }
        Ok(())
    })
}
