//! Writes a sorted run. Every spill, merge pass and output goes through [`write_run`].

use std::sync::Arc;

use crate::combine::Callback;
use crate::error::{Error, Result};
use crate::fold::{Fold, Folded};
use crate::pipe::{BLOCKS, Block, Format, Packer, Parcel, Piece, Pipe};
use crate::record::END_OF_SEGMENT;
use crate::run::{BoxedRun, MIN_READ, Run};
use crate::task::{Task, lock};

/// Bounds a block's table of pieces, and its growth when each piece is compressed alone.
pub const MAX_PIECES: usize = 1024;

/// Room after a block's records, in which a format may put that table.
pub const TRAILER: usize = 8 * MAX_PIECES + 4;

/// What happens to a run's records on their way to the file.
#[derive(Clone, Copy)]
pub enum Pass {
    /// Nothing; there are this many.
    Copy(u64),
    Fold(Fold),
    /// The job's combiner runs on each partition that has records.
    Combine,
    /// It runs on every partition, as in stock's final merge.
    CombineAll,
}

/// Returns the number of records written.
pub fn write_run(task: &Task, mut run: BoxedRun, pass: Pass, format: Format) -> Result<u64> {
    let mut sink = Sink::new(task, format);
    let records = match pass {
        Pass::Copy(records) => sink.copy_all(&mut *run).map(|()| records)?,
        Pass::Fold(fold) => {
            let mut folded = Folded::new(run, fold);
            sink.copy_all(&mut folded)?;
            folded.records
        }
        Pass::Combine | Pass::CombineAll => {
            let mut callback = Callback::new(task);
            sink.each_partition(&mut *run, |sink, input| match (input, pass) {
                (None, Pass::Combine) => Ok(()),
                (input, _) => callback.combine(input, sink),
            })?;
            callback.records()
        }
    };
    sink.finish()?;
    Ok(records)
}

/// Cuts a stream of records into the blocks of a pipe.
pub struct Sink<'a> {
    task: &'a Task,
    pipe: Arc<Pipe>,
    block_size: usize,
    segments: bool,
    new_packer: Box<dyn Fn() -> Option<Box<dyn Packer>> + Send>,
    parcel: Parcel,
    parcels: usize,
    len: usize,
    partition: u32,
}

impl<'a> Sink<'a> {
    fn new(task: &'a Task, format: Format) -> Self {
        let Format { block_size, segments, new_packer, committer } = format;
        let pipe = Arc::new(Pipe::new(committer));
        *lock(&task.pipe) = Some(pipe.clone());
        let parcel = new_parcel(block_size, new_packer());
        Self {
            task,
            pipe,
            block_size,
            segments,
            new_packer,
            parcel,
            parcels: 1,
            len: 0,
            partition: 0,
        }
    }

    fn copy_all(&mut self, run: &mut dyn Run) -> Result<()> {
        self.each_partition(run, |sink, input| input.map_or(Ok(()), |input| sink.copy(input)))
    }

    /// Has `fill` write every partition, given the run if it has records there.
    fn each_partition(
        &mut self,
        run: &mut dyn Run,
        mut fill: impl FnMut(&mut Self, Option<&mut dyn Run>) -> Result<()>,
    ) -> Result<()> {
        let mut next = run.next_partition()?;
        for partition in 0..self.task.plan.partitions {
            self.partition = partition;
            let present = next == Some(partition);
            fill(self, present.then_some(&mut *run))?;
            if self.segments {
                self.write(&END_OF_SEGMENT)?;
            }
            self.end_piece(true);
            if self.parcel.block.pieces.len() == MAX_PIECES {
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
        for piece in bytes.chunks(MIN_READ) {
            self.room(piece.len())?[..piece.len()].copy_from_slice(piece);
            self.advance(piece.len());
        }
        Ok(())
    }

    /// At least `least` bytes to write to, which must be no more than [`MIN_READ`].
    #[inline]
    pub fn room(&mut self, least: usize) -> Result<&mut [u8]> {
        if self.len + least > self.block_size {
            self.send()?;
        }
        Ok(&mut self.parcel.block.raw[self.len..self.block_size])
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// An empty piece is left out.
    fn end_piece(&mut self, last: bool) {
        let pieces = &mut self.parcel.block.pieces;
        let start = pieces.last().map_or(0, |piece| piece.end);
        if start < self.len {
            pieces.push(Piece { partition: self.partition, end: self.len, packed_end: 0, last });
        }
    }

    fn send(&mut self) -> Result<()> {
        self.end_piece(false);
        let filled = self.take_parcel();
        self.parcel =
            self.pipe.exchange(filled, self.parcels < BLOCKS, self.task)?.unwrap_or_else(|| {
                self.parcels += 1;
                new_parcel(self.block_size, (self.new_packer)())
            });
        self.len = 0;
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let last = self.take_parcel();
        self.pipe.finish(last, self.task)
    }

    fn take_parcel(&mut self) -> Parcel {
        std::mem::replace(&mut self.parcel, Parcel { block: Block::default(), packer: None })
    }
}

impl Drop for Sink<'_> {
    fn drop(&mut self) {
        *lock(&self.task.pipe) = None;
        self.pipe.close();
    }
}

fn new_parcel(size: usize, packer: Option<Box<dyn Packer>>) -> Parcel {
    Parcel { block: Block { raw: vec![0; size + TRAILER], ..Block::default() }, packer }
}
