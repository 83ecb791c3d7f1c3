//! Tracks where the stock collector would have spilled.
//!
//! Stock's buffer is a ring. From a point that it calls the equator, records' bytes grow one way and
//! their metadata the other. When it starts a spill, it puts a new equator in the free part and
//! collects on there. Where that makes its runs depend on timing, this takes each spill to last
//! until the mapper blocks, which gives the fewest runs.

use super::spec::Stock;
use crate::base::{Error, Result};

/// What stock keeps beside each record.
const METADATA: u64 = 16;

/// Stock wants room for this much more metadata beyond a record's own.
const SLACK: u64 = 2 * METADATA;

/// Where a record goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    SameRun,
    /// Stock spills just before it.
    NewRun,
    /// It is too large for the buffer. Stock spills what it has, and then this record alone.
    Alone,
}

#[derive(Clone)]
pub struct Ledger {
    stock: Stock,
    closed_runs: u64,
    equator: u64,
    /// Of the open run. Its bytes include those left unused so that no key wraps around the ring.
    records: u64,
    bytes: u64,
    /// The room for the open run while the one before it is being spilled.
    beside_spill: Option<Room>,
    /// Stock divides that room by the average size of all records so far.
    all_records: u64,
    all_bytes: u64,
}

#[derive(Clone, Copy)]
struct Room {
    metadata: u64,
    bytes: u64,
}

impl Ledger {
    pub fn new(stock: Stock) -> Self {
        Self {
            stock,
            closed_runs: 0,
            equator: 0,
            records: 0,
            bytes: 0,
            beside_spill: None,
            all_records: 0,
            all_bytes: 0,
        }
    }

    pub fn has_spilled(&self) -> bool {
        self.closed_runs > 0
    }

    /// About how many more bytes the open run will take.
    pub fn room(&self) -> u64 {
        self.stock.soft_limit.saturating_sub(self.used())
    }

    /// The spills that stock would have made if the task ended here.
    pub fn runs(&self) -> u64 {
        self.closed_runs + u64::from(self.records > 0)
    }

    /// Enters many records at once, unless one of them might be treated specially.
    pub fn try_enter_all(&mut self, records: u64, bytes: u64) -> bool {
        let (metadata, end) = (self.metadata() + records * METADATA, self.bytes + bytes);
        let below_limit = metadata + end + SLACK < self.stock.soft_limit;
        let fits = self.beside_spill.map_or(below_limit, |room| room.holds(metadata, end))
            && !self.wraps(bytes)
            && self.records > 0;
        if fits {
            self.add(records, bytes);
        }
        fits
    }

    pub fn enter(&mut self, key: u64, value: u64) -> Result<Placement> {
        let (size, closed_before) = (key + value, self.closed_runs);
        if self.beside_spill.is_none() && self.records > 0 && self.used() >= self.stock.soft_limit {
            self.spill_at_soft_limit();
        }
        if self.beside_spill.is_some_and(|room| !room.holds(self.metadata(), self.bytes + size)) {
            self.beside_spill = None;
        }
        if self.beside_spill.is_none() && self.records > 0 && self.overflows(size) {
            self.close_run(self.position());
        }
        let placement = if self.beside_spill.is_none() && self.overflows(size) {
            self.add(1, size);
            self.close_run(0);
            Placement::Alone
        } else {
            if self.wraps(key) {
                self.bytes = self.stock.buffer - self.equator;
            }
            self.add(1, size);
            if self.closed_runs > closed_before { Placement::NewRun } else { Placement::SameRun }
        };
        match self.stock.max_spills {
            Some(limit) if self.runs() > limit => {
                Err(Error::TooManySpills { limit, spills: limit + 1 })
            }
            _ => Ok(placement),
        }
    }

    fn add(&mut self, records: u64, bytes: u64) {
        (self.records, self.all_records) = (self.records + records, self.all_records + records);
        (self.bytes, self.all_bytes) = (self.bytes + bytes, self.all_bytes + bytes);
    }

    /// That of the next record included, and the gap that aligns it.
    fn metadata(&self) -> u64 {
        self.equator % METADATA + (self.records + 1) * METADATA
    }

    fn used(&self) -> u64 {
        self.metadata() + self.bytes
    }

    /// Where the next record's bytes go.
    fn position(&self) -> u64 {
        (self.equator + self.bytes) % self.stock.buffer
    }

    /// Whether the next `bytes` are the first to pass the end of the ring.
    fn wraps(&self, bytes: u64) -> bool {
        let start = self.equator + self.bytes;
        start <= self.stock.buffer && start + bytes > self.stock.buffer
    }

    fn overflows(&self, size: u64) -> bool {
        let end = self.used() + size;
        // In its first run, stock does not look for room before it has reached the soft limit.
        end + SLACK >= self.stock.buffer && (self.has_spilled() || end >= self.stock.soft_limit)
    }

    fn spill_at_soft_limit(&mut self) {
        let free = self.stock.buffer.saturating_sub(self.used());
        let average = self.all_bytes / self.all_records;
        let metadata = (free / (METADATA + average) * METADATA).min(free / 2).max(SLACK - 1);
        self.close_run((self.position() + metadata) % self.stock.buffer);
        let bytes = (free + METADATA).saturating_sub(metadata);
        self.beside_spill = Some(Room { metadata, bytes });
    }

    fn close_run(&mut self, equator: u64) {
        self.closed_runs += 1;
        (self.equator, self.records, self.bytes) = (equator, 0, 0);
    }
}

impl Room {
    fn holds(self, metadata: u64, bytes: u64) -> bool {
        metadata + SLACK <= self.metadata && bytes < self.bytes
    }
}
