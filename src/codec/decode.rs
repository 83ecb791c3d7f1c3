//! Reads what Hadoop's codecs write. The input comes from other machines, so no length in it is
//! trusted with more memory than [`decoder_size`] says.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use byteorder::{BigEndian, ReadBytesExt};
use zlib_rs::{Inflate, InflateFlush, Status};

use super::Codec;
use crate::base::{KIB, MIB};

/// What a stream codec reads at a time. Less would spend its time in system calls.
const INPUT: usize = 32 * KIB;

/// A block's length and that of its first chunk. Chunks themselves bypass so small a buffer.
const BLOCK_HEADER: usize = 8;

/// zlib's own numbers for a 32 KB window, and for that window under either kind of header.
const ZLIB: u8 = 15;
const GZIP_OR_ZLIB: u8 = 32 + ZLIB;

pub type Decoder = Box<dyn Read + Send>;

/// The bytes that `stored` stands for.
pub fn decoder(codec: Codec, stored: impl Read + Send + 'static) -> io::Result<Decoder> {
    Ok(match codec {
        Codec::None => Box::new(stored),
        Codec::Snappy { buffer } => Box::new(Blocks::new(stored, buffer, |packed, out| {
            Ok(snap::raw::Decoder::new().decompress(packed, out)?)
        })),
        Codec::Lz4 { buffer, .. } => Box::new(Blocks::new(stored, buffer, |packed, out| {
            lz4::block::decompress_to_buffer(packed, Some(out.len() as i32), out)
        })),
        Codec::Deflate { gzip, .. } => Box::new(Streams {
            input: BufReader::with_capacity(INPUT, stored),
            header: if gzip { GZIP_OR_ZLIB } else { ZLIB },
            open: None,
        }),
        Codec::Bzip2 { .. } => {
            Box::new(bzip2::bufread::MultiBzDecoder::new(BufReader::with_capacity(INPUT, stored)))
        }
        Codec::Zstd { .. } => {
            Box::new(zstd::Decoder::with_buffer(BufReader::with_capacity(INPUT, stored))?)
        }
        Codec::Callback => return Err(ErrorKind::Unsupported.into()),
    })
}

/// The memory that a decoder holds between reads, if the job's settings made its input.
pub fn decoder_size(codec: Codec) -> usize {
    match codec {
        Codec::None | Codec::Callback => 0,
        Codec::Snappy { buffer } | Codec::Lz4 { buffer, .. } => buffer,
        Codec::Deflate { .. } => INPUT + 48 * KIB,
        Codec::Bzip2 { block_size } => INPUT + 64 * KIB + block_size as usize * 400_000,
        // The window that each level uses, and half a megabyte of blocks and tables.
        Codec::Zstd { level } => {
            let window = match level {
                ..=8 => 2,
                9..=16 => 4,
                17..=19 => 8,
                _ => 32 << (level.min(22) - 20),
            };
            window * MIB + MIB / 2
        }
    }
}

fn corrupt(what: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what.into())
}

/// The framing of `BlockCompressorStream`: a block is its length and then chunks, each after its
/// compressed length, until they add up to it.
struct Blocks<R> {
    input: BufReader<R>,
    /// Hadoop's reader takes no chunk that is longer than this, compressed or not.
    max_chunk: usize,
    decompress: fn(&[u8], &mut [u8]) -> io::Result<usize>,
    block_left: usize,
    chunk: Vec<u8>,
    unread: std::ops::Range<usize>,
}

impl<R: Read> Blocks<R> {
    fn new(
        input: R,
        max_chunk: usize,
        decompress: fn(&[u8], &mut [u8]) -> io::Result<usize>,
    ) -> Self {
        let input = BufReader::with_capacity(BLOCK_HEADER, input);
        Self { input, max_chunk, decompress, block_left: 0, chunk: Vec::new(), unread: 0..0 }
    }

    /// Returns false at the end of the input, which a block of length zero also marks.
    fn next_chunk(&mut self) -> io::Result<bool> {
        if self.block_left == 0 && !self.input.fill_buf()?.is_empty() {
            self.block_left = self.input.read_u32::<BigEndian>()? as usize;
        }
        if self.block_left == 0 {
            return Ok(false);
        }
        let size = self.input.read_u32::<BigEndian>()? as usize;
        if size > self.max_chunk {
            return Err(corrupt(format!("a chunk of {size} bytes exceeds the codec's buffer")));
        }
        let mut packed = vec![0; size];
        self.input.read_exact(&mut packed)?;
        let most = self.block_left.min(self.max_chunk);
        if self.chunk.len() < most {
            self.chunk = vec![0; most];
        }
        self.unread = 0..(self.decompress)(&packed, &mut self.chunk[..most])?;
        self.block_left -= self.unread.len();
        Ok(true)
    }
}

impl<R: Read> Read for Blocks<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && self.next_chunk()? {}
        let count = (&self.chunk[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(count)
    }
}

/// zlib streams or gzip members, end to end.
struct Streams<R> {
    input: BufReader<R>,
    header: u8,
    open: Option<Inflate>,
}

impl<R: Read> Read for Streams<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let input = self.input.fill_buf()?;
            if out.is_empty() || (input.is_empty() && self.open.is_none()) {
                return Ok(0);
            }
            let stream = self.open.get_or_insert_with(|| Inflate::new(true, self.header));
            let (read, written) = (stream.total_in(), stream.total_out());
            let status = stream
                .decompress(input, out, InflateFlush::NoFlush)
                .map_err(|error| corrupt(stream.error_message().unwrap_or(error.as_str())))?;
            let (read, written) = (stream.total_in() - read, stream.total_out() - written);
            self.input.consume(read as usize);
            if status == Status::StreamEnd {
                self.open = None;
            } else if read + written == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            if written > 0 {
                return Ok(written as usize);
            }
        }
    }
}
