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
    closed: u64,
    used: u64,
}

impl Ledger {
    pub fn new(stock: Stock) -> Self {
        Self { stock, closed: 0, used: 0 }
    }

    /// Whether stock spills a record of this size alone, without the combiner.
    pub fn is_oversized(&self, size: usize) -> bool {
        size as u64 + HEADROOM >= self.stock.buffer
    }

    /// Enters records up to stock's next spill, and at least one. Returns their number, and
    /// whether stock would have spilled just before them.
    pub fn enter(&mut self, sizes: impl Iterator<Item = usize>) -> Result<(usize, bool)> {
        let (mut count, mut spilled) = (0, false);
        for size in sizes {
            let full = self.used + METADATA >= self.stock.soft_limit
                || self.used + size as u64 + HEADROOM >= self.stock.buffer;
            if full && self.used > 0 {
                if count > 0 {
                    break;
                }
                (self.closed, self.used, spilled) = (self.closed + 1, 0, true);
            }
            self.used += size as u64 + METADATA;
            count += 1;
        }
        match self.stock.max_spills {
            Some(limit) if self.spills() > limit => {
                Err(Error::TooManySpills { limit, spills: self.spills() })
            }
            _ => Ok((count, spilled)),
        }
    }

    /// Stock's number of spills if the mapper ended now.
    pub fn spills(&self) -> u64 {
        self.closed + u64::from(self.used > 0)
    }

    /// Whether each buffer has to pass through the combiner on its own. Until stock or we have
    /// spilled, all of them can still pass through it together, at the end.
    pub fn has_separate_runs(&self, own_spills: usize) -> bool {
        self.spills() > 1 || own_spills > 0
    }

    pub fn combines_at_merge(&self) -> bool {
        self.spills() >= self.stock.min_spills_for_combine.max(2)
    }
}
