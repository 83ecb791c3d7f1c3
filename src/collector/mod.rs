//! One map task's collector. Two threads share its work: the mapper's, inside `collect` and
//! `finish`, and one that the host lends to [`Collector::work`].

mod finish;
mod pressure;
mod schedule;
mod spilling;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard};

use pressure::Pressure;
use schedule::{Job, Pending, Schedule, Thread};

use crate::batch::{Incoming, LargeRecord};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::order::{Arbiter, Order};
use crate::plan::{KeyOrder, Plan};
use crate::prefetch;
use crate::spill::Pace;
use crate::task::{Task, lock, wait};

/// Dropping it deletes every file but a finished output.
pub struct Collector {
    task: Task,
    schedule: Mutex<Schedule>,
    order: Option<Arc<Order>>,
    arbiter: Arbiter,
    pressure: Mutex<Pressure>,
    pace: Mutex<Pace>,
    records: AtomicU64,
    longest_key: AtomicUsize,
    uncombined_spills: AtomicUsize,
}

impl Collector {
    pub fn new(plan: Plan, host: Arc<dyn Host>) -> Result<Self> {
        prefetch::detect_cpu();
        let (order, arbiter) = match plan.order.clone() {
            KeyOrder::Known(order) => (Some(Arc::new(order)), Arbiter::default()),
            KeyOrder::Described(order) => (None, Arbiter::new(order)),
        };
        let task = Task::new(plan, host);
        let (schedule, pressure) = (Mutex::new(Schedule::new(&task)?), Mutex::new(Pressure::new()));
        Ok(Self {
            task,
            schedule,
            order,
            arbiter,
            pressure,
            pace: Mutex::default(),
            records: AtomicU64::new(0),
            longest_key: AtomicUsize::new(0),
            uncombined_spills: AtomicUsize::new(0),
        })
    }

    /// Takes a batch of records. Calls of this and [`Self::finish`] must not overlap, and after
    /// the first batch some thread must be in [`Self::work`].
    pub fn collect(&self, incoming: &dyn Incoming) -> Result<()> {
        self.for_mapper(|| {
            let mut batch = lock(&self.schedule).idle_batches.pop().ok_or(Error::Stopped)?;
            let large = batch.load(incoming, self.task.plan.partitions)?;
            self.longest_key.fetch_max(batch.longest_key, Relaxed);
            self.records.fetch_add(incoming.count() as u64, Relaxed);
            self.update(|schedule| match batch.count() {
                0 => schedule.idle_batches.push(batch),
                _ => schedule.pending.push_back(Pending { batch, entered: 0..0 }),
            });
            // Rather than leave a batch to go cold while the other thread is busy, take it in.
            drop(self.work_until(Thread::Mapper, |schedule| {
                let own_turn =
                    schedule.background_busy && schedule.can_take() && !schedule.pending.is_empty();
                !schedule.idle_batches.is_empty() && !own_turn
            })?);
            large.map_or(Ok(()), |record| self.collect_large(record))
        })
    }

    /// Writes the output and its index, and returns the output's length.
    pub fn finish(&self) -> Result<u64> {
        let size = self.for_mapper(|| {
            lock(&self.schedule).finishing = true;
            self.work_until(Thread::Mapper, Schedule::all_taken)?.seal();
            self.task.wake.notify_all();
            let mut schedule = self.work_until(Thread::Mapper, Schedule::all_settled)?;
            let (spills, buffers) = (std::mem::take(&mut schedule.spills), schedule.take_buffers());
            let (ledger, limit) = (schedule.ledger.clone(), schedule.limit);
            drop(schedule);
            self.write_output(spills, buffers, &ledger, limit)
        });
        self.stop();
        size
    }

    /// Sorts and spills in the background until the collector stops. A failure here comes out of
    /// the next [`Self::collect`] or [`Self::finish`].
    pub fn work(&self) {
        self.task.contain(|| self.work_until(Thread::Background, |_| false).map(drop));
    }

    pub fn stop(&self) {
        // With the lock, so that no thread is about to wait.
        let _schedule = lock(&self.schedule);
        self.task.fail(Error::Stopped);
    }

    fn for_mapper<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.task.contain(|| self.task.check().and_then(|()| work()));
        outcome.ok_or_else(|| self.task.take_failure())
    }

    /// A record that no batch can hold goes straight to a buffer or, failing that, to a spill.
    fn collect_large(&self, mut record: LargeRecord) -> Result<()> {
        let (combiner, size) = (self.task.plan.combiner, record.size());
        let mut schedule = self.work_until(Thread::Mapper, Schedule::all_taken)?;
        schedule.enter([size].into_iter())?;
        let skips_combiner = combiner.follows_stock() && schedule.ledger.is_oversized(size);
        let mut may_fit = !skips_combiner && size < schedule.limit;
        drop(schedule);
        while may_fit {
            self.task.wake.notify_all();
            let active = self.work_until(Thread::Mapper, Schedule::can_take)?.borrow_active();
            let mut buffer = active.ok_or(Error::Stopped)?;
            let added = buffer.add_large(&mut record)?;
            may_fit = buffer.records > 0;
            self.update(|schedule| schedule.return_active(buffer, !added));
            if added {
                return Ok(());
            }
        }
        self.update(Schedule::spill_all);
        drop(self.work_until(Thread::Mapper, Schedule::all_spilled)?);
        let spill = self.spill_alone(record, skips_combiner)?;
        lock(&self.schedule).spills.push(spill);
        Ok(())
    }

    /// Does whatever there is to do, and returns with the lock under which `done` held.
    fn work_until(
        &self,
        thread: Thread,
        done: impl Fn(&Schedule) -> bool,
    ) -> Result<MutexGuard<'_, Schedule>> {
        loop {
            self.relieve_pressure();
            let mut schedule = lock(&self.schedule);
            if self.task.is_stopped() {
                return Err(Error::Stopped);
            }
            if done(&schedule) {
                return Ok(schedule);
            }
            let order = self.order.clone().or_else(|| self.arbiter.guess());
            let job = schedule.next_job(thread, order, self.order.is_some())?;
            let taking = matches!(job, Some(Job::Take(..)));
            if thread == Thread::Background {
                schedule.background_busy = job.is_some() && !taking;
            }
            let holds_up_mapper = thread == Thread::Mapper && !taking && !schedule.finishing;
            let step = || match job {
                Some(job) => {
                    drop(schedule);
                    self.run(job)
                }
                None => self.idle(schedule),
            };
            if holds_up_mapper { self.task.times.mapper_waited.time(step) } else { step() }?;
        }
    }

    fn idle(&self, schedule: MutexGuard<Schedule>) -> Result<()> {
        let pipe = lock(&self.task.pipe).clone();
        if let Some(pipe) = pipe {
            drop(schedule);
            return pipe.help(&self.task);
        }
        wait(&self.task.wake, schedule);
        self.task.check()
    }

    fn run(&self, job: Job) -> Result<()> {
        match job {
            Job::Take(mut pending, mut buffer) => {
                buffer.add(&pending.batch, &mut pending.entered);
                if buffer.records == 0 {
                    return Err(Error::Internal("a batch is larger than a buffer".into()));
                }
                self.update(|schedule| {
                    schedule.return_active(buffer, !pending.entered.is_empty());
                    if pending.entered.start == pending.batch.count() {
                        schedule.idle_batches.push(pending.batch);
                    } else {
                        schedule.pending.push_front(pending);
                    }
                });
            }
            Job::Sort { number, mut buffer, order, settle } => {
                self.task.times.sort.time(|| match order {
                    Some(order) if !settle => {
                        buffer.sort(&order);
                        Ok(())
                    }
                    _ => self.arbiter.settle(&mut buffer, &*self.task.host),
                })?;
                self.update(|schedule| {
                    schedule.exclusive &= !settle;
                    schedule.return_sorted(number, buffer, settle || self.order.is_some());
                });
            }
            Job::Spill(buffer) => {
                let spill = self.spill(&buffer)?;
                self.update(|schedule| {
                    schedule.exclusive = false;
                    schedule.return_spilled(buffer, spill);
                });
            }
        }
        Ok(())
    }

    fn relieve_pressure(&self) {
        if lock(&self.pressure).is_due(&self.task) {
            let limit = lock(&self.schedule).limit;
            let limit = Pressure::limit(&self.task, limit);
            self.update(|schedule| schedule.set_limit(limit));
        }
    }

    fn update(&self, change: impl FnOnce(&mut Schedule)) {
        let mut schedule = lock(&self.schedule);
        change(&mut schedule);
        self.task.note_resident(schedule.resident());
        drop(schedule);
        self.task.wake.notify_all();
    }
}
