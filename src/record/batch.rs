//! Serialized records as they come from Java: their bytes end to end, and a frame for each.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::base::{Error, Result};
use crate::record::{MAX_HEADER, PADDING, Padded, Run, Shape};

/// A record starts where the one before it ends.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    pub partition: u32,
    pub key_end: u32,
    pub end: u32,
}

/// A batch that is still in the host's memory.
pub trait Incoming: Sync {
    fn count(&self) -> usize;

    fn copy_frames(&self, out: &mut [Frame]) -> Result<()>;

    /// Each call starts where the last one ended, so the host may give up what lies before that.
    fn copy_bytes(&self, offset: usize, out: &mut [u8]) -> Result<()>;
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub partition: u32,
    /// The key and then the value.
    pub bytes: Padded<'a>,
    pub key: Padded<'a>,
}

impl<'a> Record<'a> {
    #[inline]
    pub fn value(self) -> Padded<'a> {
        self.bytes.skip(self.key.len())
    }

    /// Writes it as an IFile record to the start of `out`, and returns that length.
    #[inline]
    pub fn write(self, out: &mut [u8]) -> usize {
        let shape = Shape::write(out, self.key.len(), self.bytes.len() - self.key.len());
        self.bytes.copy_to(&mut out[shape.key_start..]);
        shape.end
    }
}

pub struct Batch {
    bytes: Vec<u8>,
    frames: Vec<Frame>,
}

impl Batch {
    /// For a host that sends a batch once it holds `batch_bytes`, so that all but the last record
    /// always fit.
    pub fn new(batch_bytes: usize) -> Self {
        Self { bytes: vec![0; 2 * batch_bytes + PADDING], frames: Vec::new() }
    }

    /// Copies and checks the records. A last one that does not fit is returned instead.
    pub fn load<'a>(
        &mut self,
        incoming: &'a dyn Incoming,
        partitions: u32,
    ) -> Result<Option<LargeRecord<'a>>> {
        self.frames.resize(incoming.count(), Frame::default());
        incoming.copy_frames(&mut self.frames)?;
        let (mut valid, mut end) = (true, 0);
        for frame in &self.frames {
            valid &= (frame.partition < partitions) & (end <= frame.key_end);
            valid &= frame.key_end <= frame.end;
            end = frame.end;
        }
        let capacity = self.bytes.len() - PADDING;
        let large = self.frames.pop_if(|last| last.end as usize > capacity);
        let len = self.start_of(self.frames.len());
        if !valid || len > capacity || i32::try_from(end).is_err() {
            self.frames.clear();
            return Err(Error::Malformed("batch of records"));
        }
        incoming.copy_bytes(0, &mut self.bytes[..len])?;
        Ok(large.map(|frame| LargeRecord::new(incoming, len, frame)))
    }

    pub fn count(&self) -> usize {
        self.frames.len()
    }

    #[inline]
    pub fn records(
        &self,
        range: Range<usize>,
    ) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        let mut start = self.start_of(range.start);
        self.frames[range].iter().map(move |frame| {
            let rest = &self.bytes[start..];
            let key = Padded::new(rest, frame.key_end as usize - start);
            let bytes = Padded::new(rest, frame.end as usize - start);
            start = frame.end as usize;
            Record { partition: frame.partition, bytes, key }
        })
    }

    /// The bytes of these records' keys and values.
    pub fn size(&self, range: Range<usize>) -> usize {
        self.start_of(range.end) - self.start_of(range.start)
    }

    fn start_of(&self, index: usize) -> usize {
        self.frames[..index].last().map_or(0, |frame| frame.end as usize)
    }
}

/// A run of one record, streamed from the host's memory.
pub struct LargeRecord<'a> {
    incoming: &'a dyn Incoming,
    pub partition: u32,
    pub key_len: usize,
    all: Range<usize>,
    next: Option<usize>,
}

impl<'a> LargeRecord<'a> {
    fn new(incoming: &'a dyn Incoming, start: usize, frame: Frame) -> Self {
        let (key_len, all) = (frame.key_end as usize - start, start..frame.end as usize);
        Self { incoming, partition: frame.partition, key_len, all, next: None }
    }

    /// The bytes of the key and the value.
    pub fn size(&self) -> usize {
        self.all.len()
    }
}

impl Run for LargeRecord<'_> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        Ok(self.next.is_none().then_some(self.partition))
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        debug_assert!(out.len() > MAX_HEADER);
        let header = match self.next {
            None => Shape::write(out, self.key_len, self.size() - self.key_len).key_start,
            Some(_) => 0,
        };
        let next = self.next.unwrap_or(self.all.start);
        let len = (self.all.end - next).min(out.len() - header);
        self.incoming.copy_bytes(next, &mut out[header..header + len])?;
        self.next = Some(next + len);
        Ok(header + len)
    }
}
