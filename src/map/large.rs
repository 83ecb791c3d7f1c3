//! Records that no batch can hold. Rust reads one from the host's memory, straight to where it stays.

use super::Collector;
use super::ledger::Placement;
use super::schedule::{Schedule, Thread};
use super::shelf::Target;
use crate::base::{Error, Result};
use crate::record::LargeRecord;

impl Collector {
    /// Leaves `bytes` of the heap to a record that the host is serializing, until it is collected.
    pub fn lend_heap(&self, bytes: usize) -> Result<()> {
        self.writer.supervisor.cancel.report(|| self.set_lent_heap(bytes))
    }

    fn set_lent_heap(&self, bytes: usize) -> Result<()> {
        self.writer.supervisor.progress(0, self.rewriter.budget.lend_heap(bytes)?)
    }

    /// It goes to a buffer or, failing that, is stored alone.
    pub(super) fn collect_large(&self, mut record: LargeRecord) -> Result<()> {
        let (key, size) = (record.key_len as u64, record.size());
        let mut schedule =
            self.work_until(Thread::Mapper, |schedule| schedule.intake.all_taken())?;
        let placement = schedule.ledger.enter(key, size as u64 - key)?;
        if placement != Placement::SameRun {
            schedule.close_stock_run();
        }
        let mut may_fit = placement != Placement::Alone && size < schedule.intake.capacity;
        drop(schedule);
        self.schedule.notify();
        while may_fit {
            let mut schedule = self.work_until(Thread::Mapper, |it| it.intake.can_take())?;
            let mut buffer = schedule.intake.borrow_active()?.ok_or(Error::Stopped)?;
            drop(schedule);
            let added = buffer.add_large(&mut record)?;
            may_fit = buffer.records > 0;
            self.schedule.update(|schedule| schedule.return_active(buffer, !added));
            if added {
                return self.set_lent_heap(0);
            }
        }
        self.store_alone(record, placement == Placement::Alone)
    }

    fn store_alone(&self, record: LargeRecord, oversized: bool) -> Result<()> {
        self.schedule.update(|schedule| {
            schedule.seal();
            schedule.emptying = true;
        });
        let empty = |schedule: &Schedule| schedule.is_at_rest() && !schedule.shelf.holds_buffers();
        let mut schedule = self.work_until(Thread::Mapper, empty)?;
        schedule.emptying = false;
        let stock_holds_it = !schedule.ledger.has_spilled() || self.rewriter.rules.follows_stock();
        let target = if stock_holds_it && !oversized { Target::Parking } else { Target::Disk };
        let stock_run = schedule.shelf.open_run;
        drop(schedule);
        // The host gives up the record's memory as it is read.
        self.set_lent_heap(0)?;
        if target == Target::Parking {
            self.rewriter.budget.cede_to_parking(record.size());
            self.set_lent_heap(0)?;
            self.follow_budget(&mut self.schedule.lock());
        }
        let mut piece =
            self.times.spill.time(|| self.rewriter.store_record(record, target, stock_run))?;
        piece.oversized = oversized;
        self.schedule.update(|schedule| schedule.shelf.add_stored(piece));
        Ok(())
    }
}
