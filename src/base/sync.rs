//! Locks, and state whose changes a thread can wait for.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A panic fails the task, so nothing relies on what a poisoned lock guards.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub trait Wake: Send + Sync {
    /// Has every waiting thread look again. The caller must not hold the state's lock.
    fn wake(&self);
}

#[derive(Default)]
pub struct Watched<T> {
    state: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    pub fn new(state: T) -> Self {
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// For looking, and for changes that no thread waits for.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        lock(&self.state)
    }

    /// Makes a change, and wakes the waiting threads.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let outcome = change(&mut self.lock());
        self.notify();
        outcome
    }

    /// Wakes the waiting threads after a change that was made under [`Self::lock`].
    pub fn notify(&self) {
        self.changed.notify_all();
    }

    /// Gives up the lock until something changes. Returns false if nothing did in that time.
    pub fn wait(&self, state: MutexGuard<T>, most: Duration) -> bool {
        let outcome = self.changed.wait_timeout(state, most);
        !outcome.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}

impl<T: Send> Wake for Watched<T> {
    fn wake(&self) {
        // Taking the lock lets a thread that is about to wait get there first.
        self.update(|_| ());
    }
}
