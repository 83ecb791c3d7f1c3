//! The end of a task: one merge of the spills and the buffers into the output.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use super::Collector;
use crate::buffer::{Buffer, BufferRun};
use crate::error::{Error, Result};
use crate::file;
use crate::ledger::Ledger;
use crate::merge;
use crate::order::Checked;
use crate::output::Output;
use crate::plan::Combiner;
use crate::run::BoxedRun;
use crate::sink::Pass;
use crate::spill::Spill;

/// However tight the budget, a merge may use this much.
const ALWAYS_AFFORDABLE: usize = 1 << 20;

/// Generous for a segment's end marker, checksum, codec header and cipher header.
const SEGMENT_OVERHEAD: u64 = 150;

impl Collector {
    /// `limit` is what each buffer could hold. Returns the output's length.
    pub(super) fn write_output(
        &self,
        mut spills: Vec<Spill>,
        mut buffers: VecDeque<Buffer>,
        ledger: &Ledger,
        limit: usize,
    ) -> Result<u64> {
        let task = &self.task;
        let separate_runs = task.plan.combiner.follows_stock() && ledger.has_spilled();
        let budget = limit * task.sizes.buffers;
        let held = |buffers: &VecDeque<Buffer>| buffers.iter().map(Buffer::resident).sum::<usize>();
        // A merge holds each run's current key whole, and again in the form that it compares.
        let key = 2 * self.longest_key.load(Relaxed);
        let (reader, fixed) =
            (task.sizes.spill_reader + key, task.sizes.codec + buffers.len() * key);
        let needed = |spills: usize| fixed + spills * reader;
        if held(&buffers) + needed(spills.len()) > budget {
            buffers.iter_mut().for_each(Buffer::trim);
        }
        while let Some(oldest) = buffers.front() {
            if !separate_runs && held(&buffers) + needed(spills.len()) <= budget {
                break;
            }
            spills.push(self.spill(oldest)?);
            buffers.pop_front();
        }
        if separate_runs {
            self.combine_deferred(&mut spills)?;
        }

        let affordable =
            budget.saturating_sub(held(&buffers) + fixed).max(ALWAYS_AFFORDABLE) / reader;
        let output = task.times.merge.time(|| {
            self.reduce_spills(&mut spills, affordable)?;
            task.note_resident(held(&buffers) + needed(spills.len()));
            self.merge_into_output(&spills, buffers.make_contiguous(), ledger)
        })?;
        drop((spills, buffers));
        self.log_summary(&output);
        let size = output.size;
        output.keep();
        Ok(size)
    }

    /// Merges neighbouring spills, rewriting as few as it can, until one merge can take them all.
    fn reduce_spills(&self, spills: &mut Vec<Spill>, affordable: usize) -> Result<()> {
        if spills.len() <= 2 {
            return Ok(());
        }
        // Half of the descriptors are left to the combiner, the JVM and the files being written.
        let width = affordable.min(file::free_descriptors() / 2).clamp(2, merge::MAX_RUNS);
        let mut start = 0;
        while spills.len() > width {
            if start + 2 > spills.len() {
                start = 0;
            }
            let group = start..spills.len().min(start + width.min(spills.len() - width + 1));
            let inputs = &spills[group.clone()];
            let pass = Pass::Copy(inputs.iter().map(|spill| spill.records).sum());
            let size = inputs.iter().map(|spill| spill.size).sum();
            let merged = self
                .merge(inputs, &[], pass, |run| Spill::write(&self.task, run, pass, size, None))?;
            self.count(merged.records, None)?;
            spills.splice(group, [merged]);
            start += 1;
        }
        Ok(())
    }

    fn merge_into_output(
        &self,
        spills: &[Spill],
        buffers: &[Buffer],
        ledger: &Ledger,
    ) -> Result<Output> {
        let (task, combiner) = (&self.task, self.task.plan.combiner);
        let records =
            spills.iter().map(|s| s.records).chain(buffers.iter().map(|b| b.records)).sum();
        let size: u64 =
            spills.iter().map(|s| s.size).chain(buffers.iter().map(Buffer::run_size)).sum();
        let size = size + u64::from(task.plan.partitions) * SEGMENT_OVERHEAD;
        let combines =
            !combiner.follows_stock() || !ledger.has_spilled() || ledger.combines_at_merge();
        let pass = match (spills, buffers) {
            _ if !combines => Pass::Copy(records),
            ([], [only]) => self.first_pass_of(only),
            _ if ledger.has_spilled() && matches!(combiner, Combiner::Callback) => Pass::CombineAll,
            _ => self.first_pass(records),
        };
        task.to_merge.store(spills.iter().map(|spill| spill.size).sum(), Relaxed);
        let output = self.merge(spills, buffers, pass, |run| {
            task.merged.store(0, Relaxed);
            Output::write(task, run, pass, size)
        })?;
        self.count(output.records, combines.then_some(records))?;
        Ok(output)
    }

    /// Hands the merged records to `write`; a second time if a guessed order proves wrong.
    fn merge<T>(
        &self,
        spills: &[Spill],
        buffers: &[Buffer],
        pass: Pass,
        write: impl Fn(BoxedRun) -> Result<T>,
    ) -> Result<T> {
        let host = &*self.task.host;
        let open = |consume| -> Result<Vec<BoxedRun>> {
            let in_memory =
                buffers.iter().map(|buffer| Ok(Box::new(BufferRun::new(buffer)) as BoxedRun));
            spills.iter().map(|spill| spill.open(&self.task, consume)).chain(in_memory).collect()
        };
        if let Some(order) = &self.order {
            return write(merge::by_order(open(true)?, order));
        }
        // What a combiner has seen cannot be taken back, so it never gets a guessed merge.
        if let (Some(guess), Pass::Copy(_), 2..) =
            (self.arbiter.guess_for_merge(), pass, spills.len() + buffers.len())
        {
            match write(Box::new(Checked::new(merge::by_order(open(false)?, &guess), host))) {
                Err(Error::WrongGuess) => self.arbiter.give_up(),
                outcome => return outcome,
            }
        }
        write(merge::in_host(open(true)?, host))
    }

    fn log_summary(&self, output: &Output) {
        let (task, times) = (&self.task, &self.task.times);
        let order = match (&self.order, self.arbiter.guess()) {
            (Some(_), _) => "native",
            (None, Some(_)) => "guessed and checked",
            (None, None) => "from the job's comparator",
        };
        log::info!(
            "Spillway summary: {} records in, {} records and {} bytes out, {} spills, order {order}, \
             peak native memory {} MB, sort {} ms, spill {} ms, merge {} ms, combine {} ms, \
             mapper waited {} ms",
            self.records.load(Relaxed),
            output.records,
            output.size,
            task.spills.load(Relaxed),
            task.peak_memory().div_ceil(1 << 20),
            times.sort.millis(),
            times.spill.millis(),
            times.merge.millis(),
            times.combine.millis(),
            times.mapper_waited.millis(),
        );
    }
}
