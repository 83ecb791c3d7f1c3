//! Two threads share a collector's work: the mapper's, inside `collect`, `drain` and `finish`, and
//! one that the host lends to [`Collector::work`].

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard};

use super::budget::{Budget, LOOK_AFTER};
use super::intake::{Intake, Pending};
use super::ledger::Ledger;
use super::ordering::Ordering;
use super::piece::Piece;
use super::rewriter::Rewriter;
use super::rules::Rules;
use super::schedule::{How, Outlook, Schedule, Step, Thread};
use super::shelf::{Purpose, Rewrite, Shelf};
use super::{Combining, MapHost, MapSpec};
use crate::base::{Clock, Error, Result, Watched, prefetch};
use crate::combine::Callback;
use crate::ifile::OutputFormat;
use crate::io::Crew;
use crate::io::sink::Writer;
use crate::record::{Incoming, LargeRecord};
use crate::spill::SpillStore;

/// Dropping it deletes every file but a finished output.
pub struct Collector {
    pub(super) schedule: Arc<Watched<Schedule>>,
    pub(super) rewriter: Rewriter,
    pub(super) writer: Writer,
    pub(super) output_format: OutputFormat,
    pub(super) records: AtomicU64,
    pub(super) times: Times,
}

/// Spill and merge include any combining that they do.
#[derive(Default)]
pub(super) struct Times {
    pub sort: Clock,
    pub spill: Clock,
    pub merge: Clock,
    pub mapper_waited: Clock,
}

impl Collector {
    pub fn new(spec: MapSpec, host: MapHost) -> Result<Self> {
        prefetch::detect_cpu();
        let MapHost { supervisor, task, files, heap, comparator, combiner, compressor } = host;
        let rules = Rules::new(spec.combiner, spec.stock.min_spills_for_combine);
        let budget = Budget::new(&spec, heap, files.clone())?;
        let intake = Intake::new(&spec, &budget, rules.exact_fold());
        let (ledger, shelf) = (Ledger::new(spec.stock), Shelf::new(rules, spec.disk_is_limited));
        let schedule = Schedule::new(intake, ledger, shelf, rules, spec.order.known);
        let schedule = supervisor.cancel.watch(schedule);
        let crew = Crew::new(schedule.clone());
        let writer = Writer { supervisor: supervisor.clone(), crew, partitions: spec.partitions };
        let key = spec.cipher_key;
        let store = SpillStore::new(writer.clone(), files, spec.spill_compression, key.clone());
        let callback = match spec.combiner {
            Combining::Callback { prefold } => {
                let combiner = combiner.ok_or(Error::Malformed("combiner"))?;
                Some(Callback::new(combiner, prefold, supervisor.clone(), spec.batch_bytes))
            }
            _ => None,
        };
        let ordering = Ordering::new(spec.order, comparator)?;
        Ok(Self {
            schedule,
            rewriter: Rewriter {
                ordering,
                budget,
                store: Arc::new(store),
                rules,
                callback,
                supervisor,
                task,
            },
            writer,
            output_format: OutputFormat {
                codec: spec.codec,
                compressor,
                cipher_key: key,
                file_mode: spec.file_mode,
            },
            records: AtomicU64::new(0),
            times: Times::default(),
        })
    }

    /// Takes a batch of records. The mapper's calls must not overlap, and unless the first batch is
    /// the last, some thread must be in [`Self::work`].
    pub fn collect(&self, incoming: &dyn Incoming) -> Result<()> {
        self.writer.supervisor.cancel.report(|| {
            let large = self.offer(incoming)?;
            drop(self.work_until(Thread::Mapper, |schedule| {
                !schedule.intake.idle_batches.is_empty() && !schedule.needs_mapper()
            })?);
            large.map_or(Ok(()), |record| self.collect_large(record))
        })
    }

    /// The first half of [`Self::collect`], which queues the batch and does no step.
    pub fn offer<'a>(&self, incoming: &'a dyn Incoming) -> Result<Option<LargeRecord<'a>>> {
        let mut batch = self.schedule.lock().intake.idle_batches.pop().ok_or(Error::Stopped)?;
        let large = batch.load(incoming, self.writer.partitions)?;
        self.records.fetch_add(incoming.count() as u64, Relaxed);
        self.rewriter.follow_container(batch.size(0..batch.count()))?;
        self.schedule.update(|Schedule { intake, finishing, .. }| {
            // A combiner can emit to the mapper's context during a drain.
            *finishing = false;
            match batch.count() {
                0 => intake.idle_batches.push(batch),
                _ => intake.pending.push_back(Pending { batch, entered: 0..0, run_ends: false }),
            }
        });
        Ok(large)
    }

    /// Returns once only the last of stock's runs is left to combine. More may still be collected.
    pub fn drain(&self) -> Result<()> {
        self.writer.supervisor.cancel.report(|| self.come_to_rest())
    }

    pub(super) fn come_to_rest(&self) -> Result<()> {
        self.schedule.update(|schedule| schedule.finishing = true);
        self.work_until(Thread::Mapper, |schedule| schedule.intake.all_taken())?.seal();
        self.schedule.notify();
        self.work_until(Thread::Mapper, Schedule::is_at_rest).map(drop)
    }

    /// Sorts and spills in the background until the collector stops. A failure here comes out of
    /// the mapper's next call.
    pub fn work(&self) {
        self.schedule.lock().has_background = true;
        let work = || self.work_until(Thread::Background, |_| false).map(drop);
        self.writer.supervisor.cancel.contain(work);
    }

    pub fn stop(&self) {
        self.writer.supervisor.cancel.fail(Error::Stopped);
    }

    /// Does whatever there is to do, and returns with the lock under which `done` held.
    pub(super) fn work_until(
        &self,
        thread: Thread,
        done: impl Fn(&Schedule) -> bool,
    ) -> Result<MutexGuard<'_, Schedule>> {
        loop {
            let mut schedule = self.schedule.lock();
            self.writer.supervisor.cancel.check()?;
            self.follow_budget(&mut schedule);
            if done(&schedule) {
                return Ok(schedule);
            }
            let step = self.choose(&mut schedule, thread)?;
            let holds_up_mapper = thread == Thread::Mapper
                && !matches!(step, Some(Step::Take(..)))
                && !schedule.finishing;
            let work = || match step {
                Some(step) => {
                    drop(schedule);
                    self.run(step)
                }
                None => self.idle(schedule, thread),
            };
            if holds_up_mapper { self.times.mapper_waited.time(work) } else { work() }?;
        }
    }

    pub(super) fn follow_budget(&self, schedule: &mut Schedule) {
        let capacity = self.rewriter.budget.buffer_capacity();
        if capacity != schedule.intake.capacity {
            schedule.set_capacity(capacity);
            self.schedule.notify();
        }
    }

    /// What `thread` would do next. With [`Self::offer`] and [`Self::run`], a test can play both.
    pub fn next_step(&self, thread: Thread) -> Result<Option<Step>> {
        self.choose(&mut self.schedule.lock(), thread)
    }

    /// Whether every batch that was offered is in a buffer.
    pub fn has_taken_all(&self) -> bool {
        self.schedule.lock().intake.all_taken()
    }

    fn choose(&self, schedule: &mut Schedule, thread: Thread) -> Result<Option<Step>> {
        let Rewriter { ordering, budget, .. } = &self.rewriter;
        let outlook = Outlook {
            order: ordering.native(),
            parking_room: budget.parking.room() as u64,
            merge_width: budget.merge_width(),
        };
        loop {
            let before = schedule.epoch();
            let step = schedule.next_step(thread, &outlook)?;
            let made_work = schedule.epoch() != before;
            if made_work {
                self.schedule.notify();
            }
            if step.is_some() || !made_work {
                return Ok(step);
            }
        }
    }

    fn idle(&self, schedule: MutexGuard<Schedule>, thread: Thread) -> Result<()> {
        let Writer { supervisor, crew, .. } = &self.writer;
        if let Some(pipe) = crew.open_pipe() {
            drop(schedule);
            return pipe.help(crew);
        }
        match thread {
            Thread::Mapper => supervisor.wait(&self.schedule, schedule),
            Thread::Background => {
                // The container can fill up while the mapper emits nothing.
                supervisor.wait_at_most(&self.schedule, schedule, LOOK_AFTER)?;
                self.rewriter.follow_container(0)
            }
        }
    }

    pub fn run(&self, step: Step) -> Result<()> {
        match step {
            Step::Take(mut pending, mut buffer) => {
                buffer.add(&pending.batch, &mut pending.entered);
                if buffer.records == 0 {
                    return Err(Error::Internal("a batch is larger than a buffer".into()));
                }
                self.schedule.update(|schedule| {
                    schedule.return_active(buffer, !pending.entered.is_empty());
                    if pending.entered.start == pending.batch.count() {
                        schedule.intake.idle_batches.push(pending.batch);
                    } else {
                        schedule.intake.pending.push_front(pending);
                    }
                });
            }
            Step::Order { number, mut buffer, how } => {
                let ordering = &self.rewriter.ordering;
                let passed = self.times.sort.time(|| match &how {
                    How::Sort(order) => {
                        buffer.sort(order);
                        Ok(false)
                    }
                    How::Guess => ordering.make_first_guess(&buffer).map(|()| false),
                    How::Check => ordering.check(&mut buffer),
                })?;
                self.schedule
                    .update(|schedule| schedule.return_ordered(number, buffer, &how, passed));
            }
            Step::Rewrite(Rewrite { mut pieces, target, purpose }) => {
                let rules = self.rewriter.rules;
                let pass = if purpose == Purpose::Combine {
                    rules.for_stock_run()
                } else {
                    rules.in_passing()
                };
                let lent = pieces.iter().filter_map(|piece| piece.with_buffer(|_| ())).count();
                let piece =
                    self.times.spill.time(|| self.rewriter.rewrite(&mut pieces, pass, target))?;
                let buffers = pieces.into_iter().filter_map(Piece::into_buffer).collect();
                self.schedule.update(|schedule| {
                    schedule.intake.recycle(lent, buffers);
                    schedule.return_rewritten(purpose, piece);
                });
            }
        }
        Ok(())
    }
}
