//! Reads a spill back.

use std::ops::Range;

use byteorder::{ByteOrder, LittleEndian};

use super::block::{Compression, HEADER, header, lengths};
use crate::base::{Error, Result};
use crate::io::sink::TRAILER;
use crate::record::Run;

/// A spill's bytes, decrypted.
pub trait Source: Send {
    fn fill(&mut self, out: &mut [u8]) -> Result<()>;

    /// The error for what was read last.
    fn damaged(&self, damage: &'static str) -> Error;
}

/// No byte is passed on before its block's checksum has been verified.
pub struct SpillRun<S> {
    source: S,
    compression: Compression,
    unread: u64,
    /// Each read takes the next block's header along.
    next_header: Option<[u8; HEADER]>,
    contents: Vec<u8>,
    /// Where the pairs that have not been started are.
    table: Range<usize>,
    records_end: usize,
    /// The partition of the current pair, and what is left of its bytes.
    current: u32,
    left: Range<usize>,
    /// The partition that the caller is reading.
    partition: Option<u32>,
}

impl<S: Source> SpillRun<S> {
    pub fn new(source: S, size: u64, block_size: usize, compression: Compression) -> Self {
        Self {
            source,
            compression,
            unread: size,
            next_header: None,
            contents: vec![0; block_size + TRAILER + HEADER],
            table: 0..0,
            records_end: 0,
            current: 0,
            left: 0..0,
            partition: None,
        }
    }

    /// Makes sure that the current pair has bytes left. Returns false at the end of the spill.
    fn find_bytes(&mut self) -> Result<bool> {
        while self.left.is_empty() {
            if !self.table.is_empty() {
                let pair = &self.contents[self.table.start..];
                let (partition, end) =
                    (LittleEndian::read_u32(pair), LittleEndian::read_u32(&pair[4..]) as usize);
                let in_range = (self.left.end..=self.records_end).contains(&end);
                self.require(partition >= self.current && in_range)?;
                (self.current, self.left) = (partition, self.left.end..end);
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
        let table_end = self.read_block()? - 4;
        let pairs = LittleEndian::read_u32(&self.contents[table_end..]) as usize;
        self.require(8 * pairs <= table_end)?;
        self.records_end = table_end - 8 * pairs;
        (self.table, self.left) = (self.records_end..table_end, 0..0);
        Ok(())
    }

    /// Returns the length of the block's contents.
    fn read_block(&mut self) -> Result<usize> {
        let mut head = [0; HEADER];
        match self.next_header.take() {
            Some(next) => head = next,
            None => self.source.fill(&mut head)?,
        }
        let (stored, len) = lengths(&head);
        self.require(stored <= len && (4..=self.contents.len() - HEADER).contains(&len))?;
        self.unread = self.unread.saturating_sub((HEADER + stored) as u64);

        let wanted = stored + if self.unread > 0 { HEADER } else { 0 };
        let mut packed = vec![0; if stored < len { wanted } else { 0 }];
        let bytes = if stored < len { &mut packed } else { &mut self.contents[..wanted] };
        self.source.fill(bytes)?;
        self.next_header = bytes[stored..].try_into().ok();
        let mut sound = header(&bytes[..stored], len) == head;
        if sound && stored < len {
            let outcome = self.compression.decompress(&packed[..stored], &mut self.contents[..len]);
            sound = outcome.is_ok_and(|count| count == len);
        }
        self.require(sound).map(|()| len)
    }

    fn require(&self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(self.source.damaged("corrupt")) }
    }
}

impl<S: Source> Run for SpillRun<S> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        self.partition = self.find_bytes()?.then_some(self.current);
        Ok(self.partition)
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        if !self.find_bytes()? || Some(self.current) != self.partition {
            return Ok(0);
        }
        let count = self.left.len().min(out.len());
        out[..count].copy_from_slice(&self.contents[self.left.start..][..count]);
        self.left.start += count;
        Ok(count)
    }
}
