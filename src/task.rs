//! What every step of one map task shares: its plan, its host, its failure and its figures.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::file::Litter;
use crate::host::Host;
use crate::memory::Sizes;
use crate::pipe::Pipe;
use crate::plan::Plan;

/// How soon a waiting thread notices an interrupt or a failure.
pub const PATIENCE: Duration = Duration::from_millis(50);

/// A panic fails the task, so nothing relies on what a poisoned lock guards.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for at most [`PATIENCE`].
pub fn wait<T>(condvar: &Condvar, guard: MutexGuard<T>) {
    drop(condvar.wait_timeout(guard, PATIENCE));
}

pub struct Task {
    pub plan: Plan,
    pub sizes: Sizes,
    pub host: Arc<dyn Host>,
    /// Signals that there may be work for an idle thread.
    pub wake: Condvar,
    /// The file being written, which an idle thread can help with.
    pub pipe: Mutex<Option<Arc<Pipe>>>,
    /// The parts of spills that a merge has read.
    pub litter: Litter,
    pub times: Times,
    pub spills: AtomicU64,
    /// The spill bytes that the final merge has to read, and those that it has read.
    pub to_merge: AtomicU64,
    pub merged: AtomicU64,
    peak_resident: AtomicUsize,
    stopped: AtomicBool,
    failure: Mutex<Option<Error>>,
}

impl Task {
    pub fn new(plan: Plan, host: Arc<dyn Host>) -> Self {
        let (wake, pipe, litter, times, spills, to_merge, merged, peak_resident, stopped, failure) =
            Default::default();
        Self {
            sizes: Sizes::of(&plan),
            plan,
            host,
            wake,
            pipe,
            litter,
            times,
            spills,
            to_merge,
            merged,
            peak_resident,
            stopped,
            failure,
        }
    }

    /// Notes what buffers and merge inputs hold at present.
    pub fn note_resident(&self, bytes: usize) {
        self.peak_resident.fetch_max(bytes, Relaxed);
    }

    pub fn peak_memory(&self) -> usize {
        self.peak_resident.load(Relaxed) + self.sizes.working
    }

    /// Stops every thread. Only the first failure is kept: later ones follow from it.
    pub fn fail(&self, error: Error) {
        let mut failure = lock(&self.failure);
        if !self.is_stopped() {
            *failure = Some(error);
            self.stopped.store(true, Release);
        }
        self.wake.notify_all();
    }

    /// Runs `work`; an error or a panic in it fails the task.
    pub fn contain<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let outcome = outcome.unwrap_or_else(|payload| Err(Error::from_panic(&*payload)));
        outcome.map_err(|error| self.fail(error)).ok()
    }

    pub fn take_failure(&self) -> Error {
        lock(&self.failure).take().unwrap_or(Error::Stopped)
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Acquire)
    }

    /// For a thread that only waits: it must not keep a hung task alive.
    pub fn check(&self) -> Result<()> {
        if self.is_stopped() { Err(Error::Stopped) } else { self.host.check_interrupt() }
    }

    /// For a thread that has got something done.
    pub fn progress(&self, bytes_read: u64, bytes_written: u64) -> Result<()> {
        self.check()?;
        let merged = self.merged.fetch_add(bytes_read, Relaxed) + bytes_read;
        let fraction = match self.to_merge.load(Relaxed) {
            0 => 0.0,
            total => merged as f32 / total as f32,
        };
        self.host.progress(bytes_read, bytes_written, fraction)
    }
}

/// Spill and merge include any combining that they do.
#[derive(Default)]
pub struct Times {
    pub sort: Clock,
    pub spill: Clock,
    pub merge: Clock,
    pub combine: Clock,
    pub mapper_waited: Clock,
}

#[derive(Default)]
pub struct Clock(AtomicU64);

impl Clock {
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.0.fetch_add(start.elapsed().as_micros() as u64, Relaxed);
        outcome
    }

    pub fn millis(&self) -> u64 {
        self.0.load(Relaxed) / 1000
    }
}
