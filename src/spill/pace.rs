//! When the spills of a compressing job are better left uncompressed.
//!
//! The job may count on compression for disk space or for a slow disk. But behind a very quick
//! mapper it is a fifth of the task's time, spent on files that are deleted within seconds.

use std::time::Instant;

/// Bytes a second. A slow mapper stays below this, and so does one that a busy disk holds back.
const QUICK: f64 = 200e6;

/// A task's uncompressed spills take at most one part in this many of a disk's spare room.
const DISK_SHARE: u64 = 50;

#[derive(Default)]
pub struct Pace {
    last_spill: Option<Instant>,
    uncompressed: u64,
}

impl Pace {
    /// Notes a spill of `size` bytes that starts `now`, and says whether to compress it.
    pub fn compresses(&mut self, size: u64, now: Instant, spare_disk: u64) -> bool {
        let interval = self.last_spill.replace(now).map(|last| now - last);
        let quick = interval.is_some_and(|time| size as f64 >= QUICK * time.as_secs_f64());
        let skips = quick && self.uncompressed + size <= spare_disk / DISK_SHARE;
        if skips {
            self.uncompressed += size;
        }
        !skips
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const SPILL: u64 = 10_000_000;

    fn compressed(start_millis: [u64; 4], spare_disk: u64) -> [bool; 4] {
        let (mut pace, start) = (Pace::default(), Instant::now());
        start_millis.map(|at| pace.compresses(SPILL, start + Duration::from_millis(at), spare_disk))
    }

    #[test]
    fn only_spills_that_follow_quickly_go_uncompressed() {
        assert_eq!(compressed([0, 20, 200, 220], u64::MAX), [true, false, true, false]);
    }

    #[test]
    fn compression_resumes_at_the_tasks_share_of_the_disk() {
        assert_eq!(compressed([0, 1, 2, 3], 2 * SPILL * DISK_SHARE), [true, false, false, true]);
        assert_eq!(compressed([0, 1, 2, 3], 0), [true; 4]);
    }
}
