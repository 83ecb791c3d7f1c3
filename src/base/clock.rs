//! Adds up the time of one kind of work, for the summary line.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

#[derive(Default)]
pub struct Clock {
    micros: AtomicU64,
}

impl Clock {
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.micros.fetch_add(start.elapsed().as_micros() as u64, Relaxed);
        outcome
    }

    pub fn millis(&self) -> u64 {
        self.micros.load(Relaxed) / 1000
    }
}
