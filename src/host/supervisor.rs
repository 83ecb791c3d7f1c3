//! What a long step reports to, and learns from that it should stop.

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use super::Monitor;
use crate::base::{Cancel, Result, Watched};

/// A Java interrupt cannot wake a native wait, so it is looked for after this long. Stock heeds an
/// interrupt only where it blocks, and the brief waits of our threads for each other are not that.
const BLOCKED_AFTER: Duration = Duration::from_secs(1);

pub struct Supervisor {
    pub cancel: Cancel,
    monitor: Arc<dyn Monitor>,
}

impl Supervisor {
    pub fn new(monitor: Arc<dyn Monitor>) -> Arc<Self> {
        Arc::new(Self { cancel: Cancel::default(), monitor })
    }

    /// For a thread that has got something done.
    pub fn progress(&self, bytes_read: u64, bytes_written: u64) -> Result<()> {
        self.cancel.check()?;
        self.monitor.progress(bytes_read, bytes_written)
    }

    /// Waits for a change of state that [`Cancel::watch`] made. It reports no progress, so that a
    /// task whose other thread hangs still times out.
    pub fn wait<T>(&self, watched: &Watched<T>, state: MutexGuard<T>) -> Result<()> {
        self.wait_at_most(watched, state, BLOCKED_AFTER)
    }

    pub fn wait_at_most<T>(
        &self,
        watched: &Watched<T>,
        state: MutexGuard<T>,
        time: Duration,
    ) -> Result<()> {
        self.cancel.check()?;
        if watched.wait(state, time) { Ok(()) } else { self.monitor.idle() }
    }
}
