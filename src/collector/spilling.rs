//! A run's first way to disk, and what the combiner does to it there.

use std::sync::atomic::Ordering::Relaxed;

use super::Collector;
use crate::batch::LargeRecord;
use crate::buffer::{Buffer, BufferRun};
use crate::error::Result;
use crate::plan::Combiner;
use crate::run::BoxedRun;
use crate::sink::Pass;
use crate::spill::{Pace, Spill};
use crate::task::lock;

impl Collector {
    pub(super) fn spill(&self, buffer: &Buffer) -> Result<Spill> {
        let pass = self.unless_deferred(self.first_pass_of(buffer), buffer.records);
        let run = Box::new(BufferRun::new(buffer));
        let spill = self.write_spill(run, pass, buffer.run_size(), Some(&mut lock(&self.pace)))?;
        self.count(spill.records, Some(buffer.records))?;
        Ok(spill)
    }

    pub(super) fn spill_alone(&self, record: LargeRecord, skips_combiner: bool) -> Result<Spill> {
        let pass = if skips_combiner {
            Pass::Copy(1)
        } else {
            self.unless_deferred(self.first_pass(1), 1)
        };
        let size = record.size() as u64;
        let spill = self.write_spill(Box::new(record), pass, size, None)?;
        self.count(spill.records, (!skips_combiner).then_some(1))?;
        Ok(spill)
    }

    /// Until stock would have spilled, the job's combiner may yet have to get all records in one
    /// run. One that averages, say, gives another result if it does not.
    fn unless_deferred(&self, pass: Pass, records: u64) -> Pass {
        if matches!(pass, Pass::Combine) && !lock(&self.schedule).ledger.has_spilled() {
            self.uncombined_spills.fetch_add(1, Relaxed);
            return Pass::Copy(records);
        }
        pass
    }

    /// Gives the spills that were deferred in vain their first pass. They are the oldest.
    pub(super) fn combine_deferred(&self, spills: &mut [Spill]) -> Result<()> {
        for spill in &mut spills[..self.uncombined_spills.load(Relaxed)] {
            *spill =
                self.write_spill(spill.open(&self.task, true)?, Pass::Combine, spill.size, None)?;
            self.count(spill.records, None)?;
        }
        Ok(())
    }

    fn write_spill(
        &self,
        run: BoxedRun,
        pass: Pass,
        size: u64,
        pace: Option<&mut Pace>,
    ) -> Result<Spill> {
        self.task.times.spill.time(|| Spill::write(&self.task, run, pass, size, pace))
    }

    pub(super) fn first_pass(&self, records: u64) -> Pass {
        match self.task.plan.combiner {
            Combiner::None => Pass::Copy(records),
            Combiner::Fold(fold) => Pass::Fold(fold),
            Combiner::Callback => Pass::Combine,
        }
    }

    pub(super) fn first_pass_of(&self, buffer: &Buffer) -> Pass {
        if buffer.is_folded() {
            Pass::Copy(buffer.entry_count() as u64)
        } else {
            self.first_pass(buffer.records)
        }
    }

    /// Counts the records of a file, and those that were combined into them. A combiner that is
    /// called back does its own counting.
    pub(super) fn count(&self, written: u64, combined: Option<u64>) -> Result<()> {
        match combined.filter(|_| self.task.plan.combiner.fold().is_some()) {
            Some(input) => self.task.host.count(written, input, written),
            None => self.task.host.count(written, 0, 0),
        }
    }
}
