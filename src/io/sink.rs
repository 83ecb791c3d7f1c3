//! Writes a sorted run. Every spill, merge pass and output goes through [`Writer::write_run`].

use std::sync::Arc;

use super::Crew;
use super::pipe::{BLOCKS, Block, Boundary, Committer, Packer, Pipe};
use crate::base::{Error, Result};
use crate::host::Supervisor;
use crate::record::{END_OF_SEGMENT, MIN_READ, Run};

/// Bounds a block's table of boundaries, and its growth when each partition is compressed alone.
const MAX_BOUNDARIES: usize = 1024;

/// Room after a block's records, in which a format may put that table: two 32-bit numbers for each
/// boundary, and their count.
pub const TRAILER: usize = 8 * MAX_BOUNDARIES + 4;

/// A kind of file.
pub struct Format {
    pub block_size: usize,
    /// Whether each partition, even an empty one, is an IFile segment with an end marker.
    pub segments: bool,
    /// Whether other threads may pack and commit.
    pub shared: bool,
    pub new_packer: Box<dyn Fn() -> Option<Box<dyn Packer>> + Send>,
    pub committer: Box<dyn Committer>,
}

/// What writing needs of a task.
#[derive(Clone)]
pub struct Writer {
    pub supervisor: Arc<Supervisor>,
    pub crew: Arc<Crew>,
    pub partitions: u32,
}

impl Writer {
    /// `fill` gives the sink all of the run, as [`Sink::copy_run`] does.
    pub fn write_run<T>(
        &self,
        format: Format,
        fill: impl FnOnce(&mut Sink) -> Result<T>,
    ) -> Result<T> {
        let mut sink = Sink::new(self, format);
        let outcome = fill(&mut sink)?;
        sink.pipe.finish(std::mem::take(&mut sink.block))?;
        Ok(outcome)
    }
}

/// Cuts a stream of records into the blocks of a pipe.
pub struct Sink<'a> {
    writer: &'a Writer,
    pipe: Arc<Pipe>,
    block_size: usize,
    segments: bool,
    new_packer: Box<dyn Fn() -> Option<Box<dyn Packer>> + Send>,
    block: Block,
    blocks: usize,
    len: usize,
    partition: u32,
}

impl<'a> Sink<'a> {
    fn new(writer: &'a Writer, format: Format) -> Self {
        let Format { block_size, segments, shared, new_packer, committer } = format;
        let pipe = Arc::new(Pipe::new(committer, writer.supervisor.clone()));
        if shared {
            writer.crew.offer(pipe.clone());
        }
        Self {
            writer,
            pipe,
            block_size,
            segments,
            block: new_block(block_size, new_packer()),
            new_packer,
            blocks: 1,
            len: 0,
            partition: 0,
        }
    }

    pub fn copy_run(&mut self, run: &mut dyn Run) -> Result<()> {
        self.each_partition(run, |sink, input| input.map_or(Ok(()), |input| sink.copy(input)))
    }

    /// Has `fill` write every partition, given the run if it has records there.
    pub fn each_partition(
        &mut self,
        run: &mut dyn Run,
        mut fill: impl FnMut(&mut Self, Option<&mut dyn Run>) -> Result<()>,
    ) -> Result<()> {
        let mut next = run.next_partition()?;
        for partition in 0..self.writer.partitions {
            self.partition = partition;
            let present = next == Some(partition);
            fill(self, present.then_some(&mut *run))?;
            if self.segments {
                self.write(&END_OF_SEGMENT)?;
            }
            self.mark_boundary(true);
            if self.block.boundaries.len() == MAX_BOUNDARIES {
                self.send()?;
            }
            if present {
                next = run.next_partition()?;
            }
        }
        next.map_or(Ok(()), |_| Err(Error::Malformed("partition")))
    }

    /// Writes the rest of the run's partition.
    pub fn copy(&mut self, run: &mut dyn Run) -> Result<()> {
        loop {
            match run.read(self.room(MIN_READ)?)? {
                0 => return Ok(()),
                count => self.advance(count),
            }
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        for bytes in bytes.chunks(MIN_READ) {
            self.room(bytes.len())?[..bytes.len()].copy_from_slice(bytes);
            self.advance(bytes.len());
        }
        Ok(())
    }

    /// At least `least` bytes to write to, which must be no more than [`MIN_READ`].
    #[inline]
    pub fn room(&mut self, least: usize) -> Result<&mut [u8]> {
        if self.len + least > self.block_size {
            self.send()?;
        }
        Ok(&mut self.block.raw[self.len..self.block_size])
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// A partition with no bytes in this block gets none.
    fn mark_boundary(&mut self, last: bool) {
        let boundaries = &mut self.block.boundaries;
        if boundaries.last().map_or(0, |boundary| boundary.end) < self.len {
            let (partition, end) = (self.partition, self.len);
            boundaries.push(Boundary { partition, end, packed_end: 0, last });
        }
    }

    fn send(&mut self) -> Result<()> {
        self.mark_boundary(false);
        let filled = std::mem::take(&mut self.block);
        let empty = self.pipe.exchange(filled, self.blocks < BLOCKS, &self.writer.crew)?;
        self.block = empty.unwrap_or_else(|| {
            self.blocks += 1;
            new_block(self.block_size, (self.new_packer)())
        });
        self.len = 0;
        Ok(())
    }
}

impl Drop for Sink<'_> {
    fn drop(&mut self) {
        self.writer.crew.withdraw(&self.pipe);
        self.pipe.close();
    }
}

fn new_block(size: usize, packer: Option<Box<dyn Packer>>) -> Block {
    Block { raw: vec![0; size + TRAILER], packer, ..Block::default() }
}
