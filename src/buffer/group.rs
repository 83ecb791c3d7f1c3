//! Groups records by partition and key bytes as they arrive, so that only distinct keys are sorted.
//!
//! The table is our own, rather than a library's, because it has to live inside the arena, where
//! the sort entries later overwrite it, and because lookups are prefetched a stretch at a time.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;

use super::arena::Arena;
use super::item::{self, GROUP_HEADER, Group, VALUE_LIST_HEADER};
use crate::base::prefetch::prefetch;
use crate::fold::Fold;
use crate::record::{Batch, MAX_HEADER, PADDING, Padded, Record, SMALL_RECORD, vint};

/// A slot holds the top half of a hash and the offset of its group, or zero.
const SLOT: usize = 8;
const FIRST_SLOTS: usize = 1 << 10;

/// With a random seed no input should get here. If one does, sorting takes over.
const MAX_PROBES: usize = 512;

/// The lookups whose cache misses overlap.
const STRETCH: usize = 32;

/// Enough records for repeats to show among as many keys as a buffer holds.
const FIRST_REVIEW: usize = 8 << 10;

const MAX_VALUE_LIST: usize = 4 << 10;

#[derive(PartialEq, Eq)]
pub enum Stop {
    BufferFull,
    /// The remaining records of this buffer are better off plain.
    NotWorthIt,
}

pub struct Groups {
    hasher: RandomState,
    slots: usize,
    /// The values that went to a list.
    chained: usize,
    seen: usize,
    next_review: usize,
    /// The records and the groups at the last review.
    reviewed: (usize, usize),
}

impl Groups {
    /// `known_to_pay` is for keys that repeat too far apart for a review to notice.
    pub fn new(arena: &mut Arena, known_to_pay: bool) -> Self {
        let next_review = if known_to_pay { usize::MAX } else { FIRST_REVIEW };
        let hasher = RandomState::default();
        let mut groups =
            Self { hasher, slots: 0, chained: 0, seen: 0, next_review, reviewed: (0, 0) };
        groups.rebuild(arena, FIRST_SLOTS);
        groups
    }

    pub fn table_bytes(&self) -> usize {
        self.slots * SLOT
    }

    /// Takes records from the front of `range` until it is empty or there is a reason to stop.
    pub fn add_all(
        &mut self,
        arena: &mut Arena,
        batch: &Batch,
        range: &mut Range<usize>,
        fold: Option<Fold>,
    ) -> Result<(), Stop> {
        let mut hashes = [0; STRETCH];
        while range.start < range.end {
            self.prepare(arena)?;
            let records = batch.records(range.start..range.end.min(range.start + STRETCH));
            let table = arena.limit - self.table_bytes();
            for (hash, record) in hashes.iter_mut().zip(records.clone()) {
                *hash = self.hash(record.partition, record.key);
                prefetch(&arena.bytes, table + self.home(*hash) * SLOT);
            }
            for &hash in &hashes {
                let group = slot(&arena.bytes, table + self.home(hash) * SLOT) as u32 as usize;
                prefetch(&arena.bytes, group.wrapping_sub(GROUP_HEADER));
                prefetch(&arena.bytes, group + PADDING - 1);
            }
            if self.chained > self.seen / 4 {
                self.prefetch_lists(&arena.bytes, table, &hashes);
            }
            for (&hash, record) in hashes.iter().zip(records) {
                self.add(arena, table, hash, record, fold)?;
                range.start += 1;
                self.seen += 1;
            }
        }
        Ok(())
    }

    /// A value goes where its group's last list says, which is two more misses away.
    fn prefetch_lists(&self, arena: &[u8], table: usize, hashes: &[u32; STRETCH]) {
        let lists = hashes.map(|hash| {
            let group = slot(arena, table + self.home(hash) * SLOT) as u32 as usize;
            let list = (group > 0).then(|| Group(group).last_list(arena)).flatten();
            list.inspect(|list| prefetch(arena, list.0))
        });
        lists.into_iter().flatten().for_each(|list| prefetch(arena, list.values_end(arena)));
    }

    /// Makes sure that grouping still pays and that the table can take another stretch.
    #[inline]
    fn prepare(&mut self, arena: &mut Arena) -> Result<(), Stop> {
        if self.seen >= self.next_review {
            self.review(arena)?;
        }
        let groups = arena.entries + STRETCH;
        if groups > self.slots / 2 {
            // A table twice as large is only of use with room for more groups beside it.
            if arena.used + arena.used / 4 + 2 * self.table_bytes() + PADDING <= arena.limit {
                self.rebuild(arena, 2 * self.slots);
            } else if groups > self.slots / 4 * 3 {
                return Err(Stop::BufferFull);
            }
        }
        Ok(())
    }

    /// Among evenly drawn keys the share of repeats grows with the number of groups. So grouping
    /// goes on if it is already high, or is on course to reach all before the buffer is full.
    #[cold]
    fn review(&mut self, arena: &Arena) -> Result<(), Stop> {
        let records = self.seen - self.reviewed.0;
        let repeats = (records - (arena.entries - self.reviewed.1)) as f64 / records as f64;
        let growth = arena.limit as f64 / arena.footprint() as f64;
        (self.reviewed, self.next_review) = ((self.seen, arena.entries), 2 * self.seen);
        if repeats * growth.max(2.0) >= 1.0 { Ok(()) } else { Err(Stop::NotWorthIt) }
    }

    #[cold]
    fn rebuild(&mut self, arena: &mut Arena, slots: usize) {
        self.slots = slots;
        let start = arena.limit - self.table_bytes();
        let (items, table) = arena.bytes[..arena.limit].split_at_mut(start);
        let table: &mut [u64] = bytemuck::cast_slice_mut(table);
        table.fill(0);
        for group in item::walk(items, usize::MAX, arena.used) {
            let hash = self.hash(group.partition, group.key);
            let mut at = self.home(hash);
            // Of one key's groups, only the last is open. Each would lengthen the probes.
            let is_earlier = |slot: u64| {
                let earlier = Group(slot as u32 as usize);
                (slot >> 32) as u32 == hash && earlier.has_key(items, group.partition, group.key)
            };
            while table[at] != 0 && !is_earlier(table[at]) {
                at = (at + 1) & (slots - 1);
            }
            table[at] = u64::from(hash) << 32 | group.offset as u64;
        }
    }

    #[inline]
    fn hash(&self, partition: u32, key: Padded) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        if key.len() <= 16 {
            hasher.write_u128(key.head());
        } else {
            hasher.write(key.get());
        }
        hasher.write_u64(u64::from(partition) << 32 | key.len() as u64);
        (hasher.finish() >> 32) as u32
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots as u64) >> 32) as usize
    }

    #[inline]
    fn add(
        &mut self,
        arena: &mut Arena,
        table: usize,
        hash: u32,
        record: Record,
        fold: Option<Fold>,
    ) -> Result<(), Stop> {
        if record.bytes.len() > SMALL_RECORD {
            return Err(Stop::NotWorthIt);
        }
        let home = self.home(hash);
        for probe in home..home + MAX_PROBES {
            let at = table + (probe & (self.slots - 1)) * SLOT;
            let slot = slot(&arena.bytes, at);
            let start_group = |arena: &mut Arena| {
                let group = add_group(arena, table, record, fold)?;
                let slot = u64::from(hash) << 32 | group.0 as u64;
                arena.bytes[at..at + SLOT].copy_from_slice(&slot.to_ne_bytes());
                Ok(())
            };
            if slot == 0 {
                return start_group(arena);
            }
            if (slot >> 32) as u32 != hash {
                continue;
            }
            let group = Group(slot as u32 as usize);
            if !group.has_key(&arena.bytes, record.partition, record.key) {
                continue;
            }
            let (state, repeats) = (group.state(&arena.bytes), group.repeats(&arena.bytes));
            if let Some(fold) = fold {
                // A sum that is full stays as it is, and a new group takes its slot.
                let Some(state) = fold.step(state, record.value()) else {
                    return start_group(arena);
                };
                group.set_state(&mut arena.bytes, state);
            } else if state == 0
                && repeats < u32::MAX as usize
                && group.first_value(&arena.bytes).equals(record.value())
            {
                group.set_repeats(&mut arena.bytes, repeats + 1);
            } else {
                self.chained += 1;
                add_value(arena, table, group, record.value())?;
            }
            return Ok(());
        }
        Err(Stop::NotWorthIt)
    }
}

#[inline]
fn slot(arena: &[u8], at: usize) -> u64 {
    bytemuck::pod_read_unaligned(&arena[at..at + SLOT])
}

#[inline]
fn reserve(arena: &Arena, table: usize, size: usize) -> Result<(), Stop> {
    let fits = arena.has_room(size) && arena.used + size + PADDING <= table;
    if fits { Ok(()) } else { Err(Stop::BufferFull) }
}

#[inline]
fn add_group(
    arena: &mut Arena,
    table: usize,
    record: Record,
    fold: Option<Fold>,
) -> Result<Group, Stop> {
    reserve(arena, table, GROUP_HEADER + MAX_HEADER + record.bytes.len())?;
    let group = Group(arena.used + GROUP_HEADER);
    item::set(&mut arena.bytes, arena.used, record.partition as usize);
    group.set_repeats(&mut arena.bytes, 0);
    group.set_state(&mut arena.bytes, fold.map_or(0, |fold| fold.first(record.value())));
    arena.used = group.0 + record.write(&mut arena.bytes[group.0..]);
    arena.add_entry(record.partition);
    Ok(group)
}

#[inline]
fn add_value(arena: &mut Arena, table: usize, group: Group, value: Padded) -> Result<(), Stop> {
    // The length of a small value takes at most three bytes.
    let needed = value.len() + if value.len() < 0x80 { 1 } else { 3 };
    let bytes = &arena.bytes[..];
    let list = match group.last_list(bytes) {
        Some(last) if last.values_end(bytes) + needed <= last.0 + last.size(bytes) => last,
        last => {
            // Lists grow by half, in whole values, to waste little on keys that have few.
            let grown = last.map_or(16, |last| last.size(bytes) * 3 / 2).min(MAX_VALUE_LIST);
            let size = VALUE_LIST_HEADER + (grown / needed).max(1) * needed;
            reserve(arena, table, size)?;
            arena.used += size;
            group.add_list(&mut arena.bytes, arena.used - size, size)
        }
    };
    let (start, list_end) = (list.values_end(&arena.bytes), list.0 + list.size(&arena.bytes));
    let free = &mut arena.bytes[start..list_end];
    let header = vint::write(free, value.len() as i64);
    value.copy_to(&mut free[header..]);
    list.set_values_end(&mut arena.bytes, start + header + value.len());
    Ok(())
}
