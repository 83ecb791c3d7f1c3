//! What a task's buffers hold together, whichever threads have them.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::process::Footprint;

#[derive(Default)]
pub struct Meter {
    mapped: AtomicUsize,
    resident: AtomicUsize,
    peak: AtomicUsize,
}

impl Meter {
    pub fn now(&self) -> Footprint {
        let (resident, mapped) = (self.resident.load(Relaxed), self.mapped.load(Relaxed));
        Footprint { resident: resident as u64, virtual_size: mapped as u64 }
    }

    /// The most that has been resident.
    pub fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }
}

/// One buffer's part of a meter's reading.
pub(super) struct Share {
    meter: Arc<Meter>,
    mapped: usize,
    resident: usize,
}

impl Share {
    pub fn new(meter: Arc<Meter>, mapped: usize) -> Self {
        meter.mapped.fetch_add(mapped, Relaxed);
        Self { meter, mapped, resident: 0 }
    }

    pub fn grow_to(&mut self, resident: usize) {
        if resident > self.resident {
            let growth = resident - std::mem::replace(&mut self.resident, resident);
            self.meter
                .peak
                .fetch_max(self.meter.resident.fetch_add(growth, Relaxed) + growth, Relaxed);
        }
    }

    pub fn shrink_to(&mut self, resident: usize) {
        let surplus = self.resident.saturating_sub(resident);
        self.resident -= surplus;
        self.meter.resident.fetch_sub(surplus, Relaxed);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
        self.meter.mapped.fetch_sub(self.mapped, Relaxed);
    }
}
