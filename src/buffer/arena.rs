//! The memory of one buffer, and the account of what it holds.
//!
//! ```text
//! | groups and their values | plain records | -> free <- | hash table |    while it fills
//! | groups and their values | plain records | entries | spare entries |    once it is sorted
//! ```

use memmap2::{Advice, MmapMut, UncheckedAdvice};

use crate::base::{Error, Result};
use crate::record::PADDING;
use crate::sort::Entry;

/// Below this, zeroing a huge page costs more than it saves.
const HUGE_PAGES_FROM: usize = 8 << 20;

/// A multiple of the page size everywhere.
const PAGE: usize = 64 << 10;

const ENTRY: usize = size_of::<Entry>();

pub struct Arena {
    pub bytes: MmapMut,
    /// The length of `bytes`.
    pub limit: usize,
    pub used: usize,
    /// How many entries each partition will need.
    pub counts: Vec<u32>,
    pub entries: usize,
    /// The most entries of any partition; sorting needs as many spare ones.
    pub largest: usize,
}

impl Arena {
    /// Takes no memory until it is written to.
    pub fn new(capacity: usize, partitions: u32) -> Result<Self> {
        let limit = capacity / PAGE * PAGE;
        let bytes = MmapMut::map_anon(limit).map_err(|_| Error::OutOfMemory(limit))?;
        if limit >= HUGE_PAGES_FROM {
            // Only a hint: a kernel without huge pages refuses it.
            bytes.advise(Advice::HugePage).ok();
        }
        Ok(Self {
            bytes,
            limit,
            used: 0,
            counts: vec![0; partitions as usize],
            entries: 0,
            largest: 0,
        })
    }

    pub fn clear(&mut self) {
        self.counts.fill(0);
        (self.used, self.entries, self.largest) = (0, 0, 0);
    }

    /// What it takes to hold and sort the present contents.
    #[inline]
    pub fn footprint(&self) -> usize {
        self.entries_start() + (self.entries + self.largest) * ENTRY
    }

    /// Whether `size` more bytes and an entry for them fit.
    #[inline]
    pub fn has_room(&self, size: usize) -> bool {
        self.footprint() + size + 3 * ENTRY <= self.limit
    }

    #[inline]
    pub fn add_entry(&mut self, partition: u32) {
        let count = &mut self.counts[partition as usize];
        *count += 1;
        self.largest = self.largest.max(*count as usize);
        self.entries += 1;
    }

    #[inline]
    fn entries_start(&self) -> usize {
        (self.used + PADDING).next_multiple_of(ENTRY)
    }

    /// The records, their entries and the spare entries.
    pub fn split(&mut self) -> (&[u8], &mut [Entry], &mut [Entry]) {
        let (start, end) = (self.entries_start(), self.footprint());
        let (records, entries) = self.bytes[..end].split_at_mut(start);
        let (entries, spare) = bytemuck::cast_slice_mut(entries).split_at_mut(self.entries);
        (records, entries, spare)
    }

    pub fn sorted_entries(&self) -> &[Entry] {
        bytemuck::cast_slice(&self.bytes[self.entries_start()..][..self.entries * ENTRY])
    }

    /// Gives the pages from `keep` on back to the system.
    pub fn release_from(&mut self, keep: usize) {
        let start = keep.next_multiple_of(PAGE).min(self.bytes.len());
        let len = self.bytes.len() - start;
        // SAFETY: dropping the pages zeroes them, which is a write, and `&mut self` rules out any
        // reference into the map. There is no safe way to return part of a map.
        let outcome =
            unsafe { self.bytes.unchecked_advise_range(UncheckedAdvice::DontNeed, start, len) };
        // Locked pages stay resident, and there is nothing to be done about it.
        outcome.ok();
    }
}
