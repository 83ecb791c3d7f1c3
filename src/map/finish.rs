//! The end of a task: one merge of all pieces into the output.

use std::sync::atomic::Ordering::Relaxed;

use super::Collector;
use super::piece::Piece;
use super::shelf::Target;
use crate::base::{MIB, Result};
use crate::buffer::Buffer;
use crate::codec::Codec;
use crate::combine::Pass;
use crate::ifile::Output;
use crate::merge::Route;
use crate::merge::passes::{self, Input};

/// However tight the budget, a merge may use this much.
const ALWAYS_AFFORDABLE: usize = MIB;

/// Generous for a segment's end marker, checksum, codec header and cipher header.
const SEGMENT_OVERHEAD: u64 = 150;

impl Collector {
    /// Writes the output and its index, and returns the output's length.
    pub fn finish(&self) -> Result<u64> {
        let size = self.writer.supervisor.cancel.report(|| {
            self.rewriter.budget.look_soon();
            self.rewriter.follow_container(0)?;
            self.come_to_rest()?;
            self.write_output()
        });
        self.stop();
        size
    }

    pub fn route(&self) -> Route {
        self.rewriter.ordering.route()
    }

    fn write_output(&self) -> Result<u64> {
        let (rewriter, rules) = (&self.rewriter, self.rewriter.rules);
        let mut schedule = self.schedule.lock();
        schedule.intake.drop_free();
        let (mut runs, mut pieces) = schedule.shelf.take_all();
        let (stock_runs, stock_has_spilled) =
            (schedule.ledger.runs(), schedule.ledger.has_spilled());
        drop(schedule);

        let oversized = runs.iter().chain(&pieces).any(|piece| piece.oversized);
        let mut pass = rules.for_stock_run();
        if !rules.one_pass_serves(stock_runs, oversized) {
            let alone: Vec<Piece> = pieces.extract_if(.., |piece| piece.oversized).collect();
            if !pieces.is_empty() {
                let last =
                    self.times.spill.time(|| rewriter.rewrite(&mut pieces, pass, Target::Parking));
                runs.push(last?);
            }
            runs.extend(alone);
            (pieces, pass) = (runs, rules.for_stock_merge(stock_runs));
        }
        let (output, records) = self.times.merge.time(|| {
            self.make_room(&mut pieces, pass, stock_has_spilled)?;
            self.merge_into_output(&pieces, pass, stock_has_spilled)
        })?;
        drop(pieces);
        self.writer.crew.sweep();
        self.log_summary(output.size, records);
        let size = output.size;
        output.keep();
        Ok(size)
    }

    /// Gives up buffers, and then merges pieces ahead, until memory holds a reader for each piece.
    fn make_room(
        &self,
        pieces: &mut Vec<Piece>,
        pass: Pass,
        stock_has_spilled: bool,
    ) -> Result<()> {
        let (rewriter, budget) = (&self.rewriter, &self.rewriter.budget);
        let room = || {
            let held = budget.meter.now().resident as usize + codec_state(self.output_format.codec);
            budget.for_buffers().saturating_sub(held).max(ALWAYS_AFFORDABLE)
        };
        // Where the container sets the budget, a codec's state has to come out of it too.
        let crowded = || {
            budget.is_tight()
                && codec_state(self.output_format.codec) > 0
                && room() == ALWAYS_AFFORDABLE
        };
        let is_short = |pieces: &[Piece]| crowded() || passes::next_group(pieces, room()).is_some();
        if is_short(pieces) {
            pieces.iter().for_each(|piece| piece.with_buffer(Buffer::trim).unwrap_or(()));
        }
        let early = rewriter.rules.ahead_of(pass);
        let target = if stock_has_spilled { Target::Disk } else { Target::Parking };
        while let Some(at) = pieces.iter().position(|piece| piece.with_buffer(|_| ()).is_some())
            && is_short(pieces)
        {
            let stored = rewriter.rewrite(&mut vec![pieces.remove(at)], early, target)?;
            pieces.insert(at, stored);
        }
        rewriter.narrow(pieces, early, room())?;
        // Stock has let go of its buffer by now.
        budget.parking.trim();
        Ok(())
    }

    fn merge_into_output(
        &self,
        pieces: &[Piece],
        pass: Pass,
        stock_has_spilled: bool,
    ) -> Result<(Output, u64)> {
        let overhead = u64::from(self.writer.partitions) * SEGMENT_OVERHEAD;
        let size = pieces.iter().map(Piece::size).sum::<u64>() + overhead;
        let to_read = pieces.iter().filter(|piece| piece.is_on_disk()).map(Piece::size).sum();
        // The job's own codec leaves the thread that flushes only once stock has spilled, and never
        // to run beside its comparator or combiner.
        let calls_job = pass.calls_back() || self.route() != Route::Known;
        let shared = self.output_format.compressor.is_none() || (stock_has_spilled && !calls_job);
        let (output, records) = self.rewriter.merge(pieces, pass, true, |fill| {
            let path = self.rewriter.task.start_output(size, to_read)?;
            Output::write(&self.writer, &self.output_format, path, shared, fill)
        })?;
        self.rewriter.count(pieces, pass, records, true)?;
        Ok((output, records))
    }

    fn log_summary(&self, bytes: u64, records: u64) {
        let (times, peak) = (&self.times, self.rewriter.budget.peak());
        let order = self.route();
        log::info!(
            "Spillway summary: {} records in, {records} records and {bytes} bytes out, {} spills, \
             order {order}, peak native memory {} MB, peak heap {} MB, sort {} ms, spill {} ms, \
             merge {} ms, combine {} ms, mapper waited {} ms",
            self.records.load(Relaxed),
            self.rewriter.store.spills_on_disk(),
            peak.native.div_ceil(MIB),
            peak.heap.div_ceil(MIB),
            times.sort.millis(),
            times.spill.millis(),
            times.merge.millis(),
            self.rewriter.callback.as_ref().map_or(0, |callback| callback.time.millis()),
            times.mapper_waited.millis(),
        );
    }
}

/// What a stream codec holds while the output is written, as its library documents it.
fn codec_state(codec: Codec) -> usize {
    match codec {
        Codec::Bzip2 { block_size } => block_size as usize * 800_000 + MIB,
        Codec::Zstd { level: ..=6 } => 6 * MIB,
        Codec::Zstd { .. } => 22 * MIB,
        _ => 0,
    }
}
