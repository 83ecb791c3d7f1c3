//! Shrinks the buffers when the container fills up with what the budget cannot foresee: child
//! processes, direct buffers, other native libraries.

use std::time::{Duration, Instant};

use crate::memory;
use crate::task::Task;

/// YARN looks every three seconds.
const INTERVAL: Duration = Duration::from_millis(250);

/// How near the container's size is too near.
const MARGIN: u64 = 16 << 20;

/// Smaller buffers would save little and spill a lot.
const SMALLEST_BUFFER: usize = 1 << 20;

pub struct Pressure {
    looked: Instant,
}

impl Pressure {
    pub fn new() -> Self {
        Self { looked: Instant::now() }
    }

    pub fn is_due(&mut self, task: &Task) -> bool {
        let due = task.plan.container.is_some() && self.looked.elapsed() >= INTERVAL;
        if due {
            self.looked = Instant::now();
        }
        due
    }

    /// The size that each buffer should have from now on.
    pub fn limit(task: &Task, limit: usize) -> usize {
        let room = task.plan.container.unwrap_or(u64::MAX).saturating_sub(memory::tree_resident());
        if room < MARGIN {
            (limit / 4).max(SMALLEST_BUFFER).min(limit)
        } else if room > 2 * (MARGIN + (limit * task.sizes.buffers) as u64) {
            2 * limit
        } else {
            limit
        }
    }
}
