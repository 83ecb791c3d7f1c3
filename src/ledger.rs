//! Tracks where the stock collector would have spilled.
//!
//! A combiner that is not an exact fold can tell how often it ran, and the spill limit counts
//! stock's files, so both go by this account and not by our own buffers.

use crate::error::{Error, Result};
use crate::plan::Stock;

/// What stock keeps beside each record.
const METADATA: u64 = 16;

/// Stock needs room for a record's metadata and for that of two more.
const HEADROOM: u64 = 3 * METADATA;

#[derive(Clone)]
pub struct Ledger {
    stock: Stock,
    runs: Runs,
    /// Under a low soft limit a quick mapper outruns stock's spills, which then grow to half the
    /// buffer on average. The spill limit goes by these, so that it fails no task that could pass.
    fewest_runs: Runs,
}

#[derive(Clone)]
struct Runs {
    soft_limit: u64,
    buffer: u64,
    closed: u64,
    used: u64,
}

impl Runs {
    fn new(soft_limit: u64, buffer: u64) -> Self {
        Self { soft_limit, buffer, closed: 0, used: 0 }
    }

    #[inline]
    fn closes_before(&self, size: u64) -> bool {
        self.used > 0
            && (self.used + METADATA >= self.soft_limit
                || self.used + size + HEADROOM >= self.buffer)
    }

    #[inline]
    fn add(&mut self, size: u64) {
        if self.closes_before(size) {
            (self.closed, self.used) = (self.closed + 1, 0);
        }
        self.used += size + METADATA;
    }

    fn count(&self) -> u64 {
        self.closed + u64::from(self.used > 0)
    }
}

impl Ledger {
    pub fn new(stock: Stock) -> Self {
        let runs = Runs::new(stock.soft_limit, stock.buffer);
        Self {
            stock,
            runs,
            fewest_runs: Runs::new(stock.soft_limit.max(stock.buffer / 2), stock.buffer),
        }
    }

    /// Whether stock spills a record of this size alone, without the combiner.
    pub fn is_oversized(&self, size: usize) -> bool {
        size as u64 + HEADROOM >= self.stock.buffer
    }

    /// Enters records up to stock's next spill, and at least one. Returns their number, and
    /// whether stock would have spilled just before them.
    pub fn enter(&mut self, sizes: impl Iterator<Item = usize>) -> Result<(usize, bool)> {
        let (mut count, closed) = (0, self.runs.closed);
        for size in sizes.map(|size| size as u64) {
            if count > 0 && self.runs.closes_before(size) {
                break;
            }
            self.runs.add(size);
            if self.stock.max_spills.is_some() {
                self.fewest_runs.add(size);
            }
            count += 1;
        }
        match (self.stock.max_spills, self.fewest_runs.count()) {
            (Some(limit), spills) if spills > limit => Err(Error::TooManySpills { limit, spills }),
            _ => Ok((count, self.runs.closed > closed)),
        }
    }

    /// Until stock has spilled, all records can still pass through the combiner together, at the
    /// end. From then on each buffer has to pass through it on its own.
    pub fn has_spilled(&self) -> bool {
        self.runs.closed > 0 || self.is_oversized(self.runs.used.saturating_sub(METADATA) as usize)
    }

    pub fn combines_at_merge(&self) -> bool {
        self.runs.count() >= self.stock.min_spills_for_combine.max(2)
    }
}
