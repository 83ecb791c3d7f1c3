//! A buffer collects records, is sorted once, and is then read as a run.

mod arena;
mod group;
mod item;
mod meter;
mod reader;

use std::ops::Range;
use std::sync::Arc;

use arena::Arena;
use group::{Groups, Stop};
use item::PLAIN_HEADER;
pub use meter::Meter;
use meter::Share;
pub use reader::{BufferRun, Position};

use crate::base::Result;
use crate::fold::Fold;
use crate::host::Comparator;
use crate::order::Order;
use crate::order::sort_key::{Kind, SortKeys};
use crate::record::{Batch, Keys, LargeRecord, MAX_HEADER, Padded, Run};
use crate::sort::{self, Entry, PREFETCH_DISTANCE, Sorter};

/// Offsets are 32 bits wide, and a larger buffer would only sort more slowly.
pub const MAX_CAPACITY: usize = 1 << 30;

pub struct Buffer {
    arena: Arena,
    fold: Option<Fold>,
    /// Present while records are being grouped. Grouping never resumes within a buffer, so a key's
    /// grouped values all came before its plain records, and a stable sort keeps emit order.
    groups: Option<Groups>,
    plain_from: usize,
    sorted_by: Option<Arc<Order>>,
    distinct_keys: usize,
    share: Share,
    capacity: usize,
    pub records: u64,
    /// Of keys and values.
    pub bytes: u64,
    /// Keys of grouped records are not counted, since any reader has room for them.
    pub longest_key: usize,
}

impl Buffer {
    pub fn new(
        capacity: usize,
        partitions: u32,
        fold: Option<Fold>,
        meter: Arc<Meter>,
    ) -> Result<Self> {
        let arena = Arena::new(capacity.min(MAX_CAPACITY), partitions)?;
        Ok(Self {
            share: Share::new(meter, arena.limit),
            arena,
            fold,
            groups: None,
            plain_from: 0,
            sorted_by: None,
            distinct_keys: 0,
            capacity,
            records: 0,
            bytes: 0,
            longest_key: 0,
        })
    }

    /// Empties the buffer and readies it for records.
    pub fn open(&mut self, keys_repeat: bool) {
        self.arena.clear();
        self.groups = Some(Groups::new(&mut self.arena, keys_repeat));
        (self.plain_from, self.sorted_by) = (usize::MAX, None);
        (self.records, self.bytes, self.longest_key) = (0, 0, 0);
    }

    /// Takes records from the front of `range`. Any that are left did not fit.
    pub fn add(&mut self, batch: &Batch, range: &mut Range<usize>) {
        let first = range.start;
        let grouped =
            self.groups.as_mut().map(|g| g.add_all(&mut self.arena, batch, range, self.fold));
        if grouped.is_none_or(|outcome| outcome == Err(Stop::NotWorthIt)) {
            self.stop_grouping();
            for record in batch.records(range.clone()) {
                let Some(out) = self.start_plain(record.partition, record.bytes.len()) else {
                    break;
                };
                self.arena.used += record.write(out);
                self.longest_key = self.longest_key.max(record.key.len());
                range.start += 1;
            }
        }
        self.note_added(range.start - first, batch.size(first..range.start));
    }

    /// Returns false if it does not fit.
    pub fn add_large(&mut self, record: &mut LargeRecord) -> Result<bool> {
        self.stop_grouping();
        let Some(out) = self.start_plain(record.partition, record.size()) else { return Ok(false) };
        self.arena.used += record.read(out)?;
        self.longest_key = self.longest_key.max(record.key_len);
        self.note_added(1, record.size());
        Ok(true)
    }

    fn stop_grouping(&mut self) {
        if self.groups.take().is_some() {
            self.plain_from = self.arena.used;
        }
    }

    /// The place for a plain record of this size, if there is one.
    #[inline]
    fn start_plain(&mut self, partition: u32, size: usize) -> Option<&mut [u8]> {
        let arena = &mut self.arena;
        if !arena.has_room(PLAIN_HEADER + MAX_HEADER + size) {
            return None;
        }
        item::set(&mut arena.bytes, arena.used, partition as usize);
        arena.used += PLAIN_HEADER;
        arena.add_entry(partition);
        Some(&mut arena.bytes[arena.used..])
    }

    fn note_added(&mut self, records: usize, bytes: usize) {
        self.records += records as u64;
        self.bytes += bytes as u64;
        let touched = self.arena.footprint() + self.groups.as_ref().map_or(0, Groups::table_bytes);
        self.share.grow_to(touched.min(self.arena.limit));
    }

    /// The records and groups that there are to sort.
    pub fn entry_count(&self) -> usize {
        self.arena.entries
    }

    pub fn is_nearly_full(&self) -> bool {
        self.arena.footprint() >= self.arena.limit / 8 * 7
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether, as the last sort found, grouping would pay for records like these.
    pub fn keys_repeat(&self) -> bool {
        self.records >= 2 * self.distinct_keys as u64
    }

    /// An upper bound on its size as a run.
    pub fn run_size(&self) -> u64 {
        match self.fold {
            Some(_) => self.arena.used as u64,
            // A length takes one byte, and at most one more for every 64 that it counts.
            None => self.bytes + self.bytes / 64 + 2 * self.records,
        }
    }

    /// How many records reading it gives, if they were all folded as they arrived.
    pub fn folded_records(&self) -> Option<u64> {
        let all_grouped = self.plain_from >= self.arena.used;
        (self.fold.is_some() && all_grouped).then_some(self.arena.entries as u64)
    }

    /// Gives back the memory that its sorted contents do not need.
    pub fn trim(&mut self) {
        self.arena.largest = 0;
        self.share.shrink_to(self.arena.footprint());
        self.arena.release_from(self.arena.footprint());
    }

    pub fn is_sorted_by(&self, order: &Arc<Order>) -> bool {
        self.sorted_by.as_ref().is_some_and(|used| Arc::ptr_eq(used, order))
    }

    pub fn sort(&mut self, order: &Arc<Order>) {
        if !self.is_sorted_by(order) {
            match order.sort_keys() {
                Kind::Number(keys) => self.sort_by(keys),
                Kind::Verbatim(keys) => self.sort_by(keys),
                Kind::Normalized(keys) => self.sort_by(keys),
            }
            self.sorted_by = Some(order.clone());
        }
    }

    fn sort_by(&mut self, keys: impl SortKeys) {
        let (plain_from, used, partitions) = (self.plain_from, self.arena.used, self.partitions());
        let (records, entries, spare) = self.arena.split();
        let items = || item::walk(records, plain_from, used);
        let mut sorter = Sorter::new(records, keys, items().map(|item| item.key));
        scatter(items(), &partitions, entries, |key| sorter.first_prefix(key));
        let sorted =
            partitions.into_iter().map(|range| sorter.sort(&mut entries[widen(range)], spare));
        self.distinct_keys = sorted.sum();
    }

    pub fn sort_in_host(&mut self, comparator: &dyn Comparator) -> Result<()> {
        let (plain_from, used, partitions) = (self.plain_from, self.arena.used, self.partitions());
        let (records, entries, spare) = self.arena.split();
        scatter(item::walk(records, plain_from, used), &partitions, entries, |_| 0);
        for range in partitions {
            sort::sort_in_host(&mut entries[widen(range)], spare, records, comparator)?;
        }
        (self.sorted_by, self.distinct_keys) = (None, entries.len());
        Ok(())
    }

    /// Where each partition's entries are.
    fn partitions(&self) -> Vec<Range<u32>> {
        let mut end = 0;
        let ranges = self.arena.counts.iter().map(|count| {
            end += count;
            end - count..end
        });
        ranges.collect()
    }

    /// About `count` keys, evenly spaced. All are of one partition: stock never compares others.
    pub fn sample(&self, count: usize) -> Keys {
        let arena = &self.arena;
        let largest = arena.counts.iter().position(|&count| count as usize == arena.largest);
        let items = item::walk(&arena.bytes, self.plain_from, arena.used);
        let items = items.filter(|item| Some(item.partition as usize) == largest);
        let mut keys = Keys::default();
        for item in items.step_by(arena.largest.div_ceil(count)) {
            keys.push(item.key);
            if keys.is_full() {
                break;
            }
        }
        keys
    }

    /// The keys of each partition, once sorted.
    pub fn sorted_keys(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = Padded<'_>>> {
        let (arena, entries) = (&self.arena.bytes[..], self.arena.sorted_entries());
        self.partitions().into_iter().map(move |range| {
            widen(range).map(move |at| {
                if let Some(ahead) = entries.get(at + PREFETCH_DISTANCE) {
                    ahead.prefetch(arena);
                }
                entries[at].key(arena)
            })
        })
    }
}

fn widen(range: Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Makes an entry for each item, in its partition's range and in the items' order.
#[inline]
fn scatter<'a>(
    items: impl Iterator<Item = item::Item<'a>>,
    partitions: &[Range<u32>],
    entries: &mut [Entry],
    mut prefix: impl FnMut(Padded<'a>) -> u64,
) {
    let mut next: Vec<u32> = partitions.iter().map(|range| range.start).collect();
    for item in items {
        let next = &mut next[item.partition as usize];
        entries[*next as usize] =
            Entry { prefix: prefix(item.key), offset: item.offset as u32, len: item.len as u32 };
        *next += 1;
    }
}
