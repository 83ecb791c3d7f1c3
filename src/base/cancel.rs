//! Stops all of a task's threads at its first failure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, Weak};

use super::{Error, Result, Wake, Watched, lock};

#[derive(Default)]
pub struct Cancel {
    stopped: AtomicBool,
    failure: Mutex<Option<Error>>,
    watched: Mutex<Vec<Weak<dyn Wake>>>,
}

impl Cancel {
    /// Wraps `state` so that a thread that waits for it wakes when the task stops.
    pub fn watch<T: Send + 'static>(&self, state: T) -> Arc<Watched<T>> {
        let state = Arc::new(Watched::new(state));
        let mut watched = lock(&self.watched);
        watched.retain(|state| state.strong_count() > 0);
        watched.push(Arc::downgrade(&state) as Weak<dyn Wake>);
        state
    }

    /// Only the first failure is kept: later ones follow from it. The caller holds no watched lock.
    pub fn fail(&self, error: Error) {
        let mut failure = lock(&self.failure);
        if !self.is_stopped() {
            *failure = Some(error);
            self.stopped.store(true, Release);
        }
        drop(failure);
        let watched = lock(&self.watched).clone();
        watched.iter().filter_map(Weak::upgrade).for_each(|state| state.wake());
    }

    /// Runs `work`; an error or a panic in it fails the task.
    pub fn contain<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let outcome = outcome.unwrap_or_else(|payload| Err(Error::from_panic(&*payload)));
        outcome.map_err(|error| self.fail(error)).ok()
    }

    /// The same for a call from the host, which gets the first failure of any thread.
    pub fn report<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.contain(|| self.check().and_then(|()| work()));
        outcome.ok_or_else(|| lock(&self.failure).take().unwrap_or(Error::Stopped))
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Acquire)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }
}
