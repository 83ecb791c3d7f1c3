//! Merges pieces into new ones, and in the end into the output.

use std::sync::Arc;

use super::MapTask;
use super::budget::Budget;
use super::ordering::Ordering;
use super::piece::Piece;
use super::rules::Rules;
use super::shelf::Target;
use crate::base::Result;
use crate::buffer::{Buffer, BufferRun};
use crate::combine::{Callback, Pass};
use crate::host::Supervisor;
use crate::io::sink::Sink;
use crate::merge::passes::{self, Input};
use crate::record::{BoxedRun, LargeRecord, Run};
use crate::spill::{Home, SpillStore};

pub struct Rewriter {
    pub ordering: Ordering,
    pub budget: Budget,
    pub store: Arc<SpillStore>,
    pub rules: Rules,
    pub callback: Option<Callback>,
    pub supervisor: Arc<Supervisor>,
    pub task: Arc<dyn MapTask>,
}

impl Rewriter {
    /// Makes one piece of `pieces`, which cannot be read again. Those that are left in the vector
    /// may still have their buffers.
    pub fn rewrite(&self, pieces: &mut Vec<Piece>, pass: Pass, target: Target) -> Result<Piece> {
        self.narrow(pieces, self.rules.ahead_of(pass), self.budget.for_buffers())?;
        self.rewrite_at_once(pieces, pass, target)
    }

    /// Merges some pieces ahead, until `memory` holds the readers of all.
    pub fn narrow(&self, pieces: &mut Vec<Piece>, pass: Pass, memory: usize) -> Result<()> {
        passes::narrow(pieces, memory, |group| {
            let in_memory = group.iter().all(|piece| !piece.is_on_disk());
            let target = if in_memory { Target::Parking } else { Target::Disk };
            self.rewrite_at_once(&group, pass, target)
        })
    }

    fn rewrite_at_once(&self, pieces: &[Piece], pass: Pass, target: Target) -> Result<Piece> {
        let size = pieces.iter().map(Piece::size).sum();
        let is_slow = pieces.len() > 1 || pass.calls_back();
        let (spill, records) = self
            .merge(pieces, pass, is_slow, |fill| self.store.write(self.home(target), size, fill))?;
        self.count(pieces, pass, records, !spill.is_parked())?;
        let longest_key = pieces.iter().map(|piece| piece.longest_key).max().unwrap_or(0);
        let stock_run = pieces.first().map_or(0, |piece| piece.stock_run);
        Ok(Piece::in_spill(spill, records, longest_key, stock_run))
    }

    pub fn store_record(
        &self,
        mut record: LargeRecord,
        target: Target,
        stock_run: u64,
    ) -> Result<Piece> {
        let size = record.size() as u64;
        let (spill, ()) =
            self.store.write(self.home(target), size, |sink| sink.copy_run(&mut record))?;
        self.task.count_spilled(u64::from(!spill.is_parked()))?;
        Ok(Piece::in_spill(spill, 1, record.key_len, stock_run))
    }

    /// Gives `write` what fills a sink with the merged records after `pass`, and returns their
    /// number. It does so a second time if a guessed order proves wrong. A merge that `is_slow`
    /// does not hold on to buffers when memory is short.
    pub fn merge<T>(
        &self,
        pieces: &[Piece],
        pass: Pass,
        is_slow: bool,
        write: impl Fn(Box<dyn FnOnce(&mut Sink) -> Result<u64> + '_>) -> Result<T>,
    ) -> Result<T> {
        let (mut applied, mut records) = (pass, pieces.iter().map(|piece| piece.records).sum());
        if let [only] = pieces
            && let Some(groups) = only.with_buffer(|buffer| buffer.folded_records()).flatten()
        {
            (applied, records) = (Pass::Copy, groups);
        }
        let write = |run| {
            let run = Box::new(Relieving { run, pieces, rewriter: self, applies: is_slow });
            write(Box::new(|sink| applied.apply(run, records, self.callback.as_ref(), sink)))
        };
        if let [only] = pieces {
            return write(only.open(&self.store, true)?);
        }
        let open = |consume| pieces.iter().map(|piece| piece.open(&self.store, consume)).collect();
        // What a combiner has seen cannot be taken back.
        self.ordering.merge(open, !pass.calls_back(), write)
    }

    /// Counts what [`Self::merge`] has made of `pieces`. A combiner that is called back does its own
    /// counting.
    pub fn count(&self, pieces: &[Piece], pass: Pass, written: u64, on_disk: bool) -> Result<()> {
        if matches!(pass, Pass::Fold(_)) {
            self.task.count_folded(pieces.iter().map(|piece| piece.records).sum(), written)?;
        }
        if on_disk { self.task.count_spilled(written) } else { Ok(()) }
    }

    /// Notes that `bytes` have passed, and gives memory back if the container is filling up.
    pub fn follow_container(&self, bytes: usize) -> Result<()> {
        match self.budget.follow_container(bytes)? {
            0 => Ok(()),
            written => self.supervisor.progress(0, written),
        }
    }

    fn home(&self, target: Target) -> Home<'_> {
        match target {
            Target::Parking => Home::Parked(&self.budget.parking),
            Target::Disk => Home::Disk { block_size: self.budget.spill_block() },
        }
    }

    /// Moves a piece that a merge is reading out of its buffer.
    fn park_in_place(&self, piece: &Piece) -> Result<()> {
        let park = |buffer: &mut Buffer| {
            let copy = |sink: &mut Sink| sink.copy_run(&mut BufferRun::new(buffer));
            self.store.write(self.home(Target::Parking), buffer.run_size(), copy)
        };
        if let Some((spill, ())) = piece.with_buffer(park).transpose()? {
            piece.move_to(spill);
        }
        Ok(())
    }
}

/// A merge that gives back its inputs' buffers when the container fills up.
struct Relieving<'a> {
    run: BoxedRun<'static>,
    pieces: &'a [Piece],
    rewriter: &'a Rewriter,
    /// False where the buffer is on its way out as fast as it can be.
    applies: bool,
}

impl Run for Relieving<'_> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        self.run.next_partition()
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.run.read(out)?;
        self.rewriter.follow_container(count)?;
        let budget = &self.rewriter.budget;
        if self.applies && budget.meter.now().virtual_size > budget.for_buffers() as u64 {
            let capacity = budget.buffer_capacity();
            for piece in self.pieces.iter().filter(|piece| piece.is_larger_than(capacity)) {
                self.rewriter.park_in_place(piece)?;
            }
        }
        Ok(count)
    }
}
