//! Reads a spill back.

use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::PathBuf;

use byteorder::{ByteOrder, LittleEndian};

use super::{HEADER, header, lengths};
use crate::error::{Error, Result};
use crate::run::Run;
use crate::sink::TRAILER;

/// Is told of each block's size, and may stop the reading.
pub type Progress<'a> = Box<dyn Fn(u64) -> Result<()> + Send + 'a>;

/// No byte is passed on before its block's checksum has been verified.
pub struct SpillRun<'a, R> {
    source: R,
    path: PathBuf,
    unread: u64,
    progress: Progress<'a>,
    contents: Vec<u8>,
    /// Where the pairs that have not been started are.
    table: Range<usize>,
    records_end: usize,
    /// The partition of the current piece, and what is left of it.
    piece: (u32, Range<usize>),
    partition: Option<u32>,
}

impl<'a, R: Read + Send> SpillRun<'a, R> {
    pub fn new(
        source: R,
        path: PathBuf,
        size: u64,
        block_size: usize,
        progress: Progress<'a>,
    ) -> Self {
        let (contents, piece) = (vec![0; block_size + TRAILER], (0, 0..0));
        Self {
            source,
            path,
            unread: size,
            progress,
            contents,
            table: 0..0,
            records_end: 0,
            piece,
            partition: None,
        }
    }

    /// Makes sure that the current piece has bytes left. Returns false at the end of the file.
    fn find_bytes(&mut self) -> Result<bool> {
        while self.piece.1.is_empty() {
            if !self.table.is_empty() {
                let pair = &self.contents[self.table.start..];
                let (partition, end) =
                    (LittleEndian::read_u32(pair), LittleEndian::read_u32(&pair[4..]) as usize);
                if partition < self.piece.0 || !(self.piece.1.end..=self.records_end).contains(&end)
                {
                    return Err(self.damaged("corrupt"));
                }
                self.piece = (partition, self.piece.1.end..end);
                self.table.start += 8;
            } else if self.unread > 0 {
                self.next_block()?;
            } else {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn next_block(&mut self) -> Result<()> {
        let (size, len) = self.read_block().map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => self.damaged("truncated"),
            ErrorKind::InvalidData | ErrorKind::InvalidInput => self.damaged("corrupt"),
            _ => Error::io("read", &self.path)(cause),
        })?;
        let pairs = LittleEndian::read_u32(&self.contents[len - 4..]) as usize;
        self.records_end =
            (len - 4).checked_sub(8 * pairs).ok_or_else(|| self.damaged("corrupt"))?;
        (self.table, self.piece.1) = (self.records_end..len - 4, 0..0);
        self.unread = self.unread.saturating_sub(size as u64);
        (self.progress)(size as u64)
    }

    /// Returns the block's length in the file and that of its contents.
    fn read_block(&mut self) -> std::io::Result<(usize, usize)> {
        let require = |condition: bool| condition.then_some(()).ok_or(ErrorKind::InvalidData);
        let mut head = [0; HEADER];
        self.source.read_exact(&mut head)?;
        let (stored, len) = lengths(&head);
        require(stored <= len && (4..=self.contents.len()).contains(&len))?;
        let mut packed = vec![0; if stored == len { 0 } else { stored }];
        let bytes = if stored == len { &mut self.contents[..len] } else { &mut packed };
        self.source.read_exact(bytes)?;
        require(header(bytes, len) == head)?;
        if stored < len {
            require(
                lz4::block::decompress_to_buffer(&packed, Some(len as i32), &mut self.contents)?
                    == len,
            )?;
        }
        Ok((HEADER + stored, len))
    }

    fn damaged(&self, damage: &'static str) -> Error {
        Error::DamagedSpill { path: self.path.clone(), damage }
    }
}

impl<R: Read + Send> Run for SpillRun<'_, R> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        self.partition = self.find_bytes()?.then_some(self.piece.0);
        Ok(self.partition)
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        if !self.find_bytes()? || Some(self.piece.0) != self.partition {
            return Ok(0);
        }
        let left = &mut self.piece.1;
        let count = left.len().min(out.len());
        out[..count].copy_from_slice(&self.contents[left.start..][..count]);
        left.start += count;
        Ok(count)
    }
}
