//! Sorts one partition's entries: by a prefix of each sort key, then ties by the bytes after it.

mod in_host;
mod radix;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};

pub use in_host::sort_in_host;

use crate::base::prefetch::prefetch;
use crate::order::sort_key::{Scratch, SortKeys, common_prefix};
use crate::record::{PADDING, Padded, Shape};

/// The bytes of a sort key in a prefix. Its last byte holds their number, or one more if the key
/// goes on, so a shorter key comes first and a tie tells whether the keys are equal.
const PREFIX_BYTES: usize = 7;

/// Keys that still tie after this many prefixes are compared whole, which bounds the time.
const MAX_REFILLS: u32 = 16;

/// What one key in so many shares with the others is left out of the first prefixes.
const SAMPLE_STEP: usize = 32;

/// The first prefixes of the few keys that turn out not to share it, and so lie below or above.
const STRAY_BELOW: u64 = u64::MIN;
const STRAY_ABOVE: u64 = u64::MAX;

/// So few shared bytes are not worth looking for.
const FEWEST_SKIPPED: usize = 3;

/// Entries ahead whose records are fetched; about one memory latency's worth of work.
pub const PREFETCH_DISTANCE: usize = 16;

const CACHE_LINE: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub prefix: u64,
    /// Where the record is in its arena. Later records are further on.
    pub offset: u32,
    pub len: u32,
}

impl Entry {
    /// Asks for the start of the record, as far as fixed-width reads go. Hardware does the rest.
    #[inline(always)]
    pub fn prefetch(self, arena: &[u8]) {
        let (offset, last) = (self.offset as usize, (self.len as usize).max(PADDING) - 1);
        prefetch(arena, offset);
        prefetch(arena, offset + last.min(CACHE_LINE));
        if last > CACHE_LINE {
            prefetch(arena, offset + last.min(2 * CACHE_LINE));
        }
    }

    #[inline]
    pub fn key(self, arena: &[u8]) -> Padded<'_> {
        let record = &arena[self.offset as usize..];
        Shape::read(record).unwrap_or_default().key(record)
    }
}

pub struct Sorter<'a, K> {
    arena: &'a [u8],
    keys: K,
    scratch: [Scratch; 2],
    /// What first prefixes leave out, and padding.
    shared: Vec<u8>,
    depth: usize,
}

impl<'a, K: SortKeys> Sorter<'a, K> {
    /// `all` are the keys that will be sorted.
    pub fn new(arena: &'a [u8], keys: K, all: impl Iterator<Item = Padded<'a>>) -> Self {
        let mut sorter =
            Self { arena, keys, scratch: Default::default(), shared: Vec::new(), depth: 0 };
        sorter.shared = sorter.shared_bytes(all.step_by(SAMPLE_STEP), 0).to_vec();
        sorter.depth = sorter.shared.len();
        sorter.shared.extend([0; PADDING]);
        sorter
    }

    /// The prefix with which a key's entry comes to [`Self::sort`].
    #[inline(always)]
    pub fn first_prefix(&mut self, key: Padded) -> u64 {
        let sort_key = self.keys.of(key, &mut self.scratch[0]);
        if K::FIXED {
            return (sort_key.head() >> 64) as u64;
        }
        let (start, shared) = (sort_key.first(self.depth), Padded::new(&self.shared, self.depth));
        if self.depth > 0 && !start.equals(shared) {
            return if start.get() < shared.get() { STRAY_BELOW } else { STRAY_ABOVE };
        }
        prefix(sort_key.skip(self.depth))
    }

    /// Keeps the order of equal keys, and returns the number of distinct ones.
    pub fn sort(&mut self, entries: &mut [Entry], spare: &mut [Entry]) -> usize {
        radix::sort(entries, spare);
        if self.depth == 0 {
            return self.sort_all_ties(entries, spare, 0, 0);
        }
        let below = entries.partition_point(|entry| entry.prefix == STRAY_BELOW);
        let above = entries.partition_point(|entry| entry.prefix != STRAY_ABOVE);
        let mut distinct = self.sort_all_ties(&mut entries[below..above], spare, self.depth, 0);
        for strays in [0..below, above..entries.len()].into_iter().filter(|it| !it.is_empty()) {
            distinct += self.sort_ties(&mut entries[strays], spare, 0, 0);
        }
        distinct
    }

    /// The bytes from `depth` on that all these keys' sort keys share.
    fn shared_bytes(&mut self, mut keys: impl Iterator<Item = Padded<'a>>, depth: usize) -> &[u8] {
        let [first_scratch, scratch] = &mut self.scratch;
        let Some(first) = keys.next().filter(|_| !K::FIXED) else { return &[] };
        let mut shared = self.keys.of(first, first_scratch).skip(depth).get();
        for key in keys {
            shared = &shared[..common_prefix(shared, self.keys.of(key, scratch).skip(depth).get())];
            if shared.len() < FEWEST_SKIPPED {
                return &[];
            }
        }
        shared
    }

    /// `entries` are in the order of their prefixes for `depth`.
    fn sort_all_ties(
        &mut self,
        entries: &mut [Entry],
        spare: &mut [Entry],
        depth: usize,
        refills: u32,
    ) -> usize {
        let (mut distinct, mut start) = (0, 0);
        while start < entries.len() {
            let prefix = entries[start].prefix;
            let len = 1 + entries[start + 1..].iter().take_while(|e| e.prefix == prefix).count();
            if len == 1 || K::FIXED || prefix as u8 as usize <= PREFIX_BYTES {
                distinct += 1;
            } else {
                // Where there is one tie there are usually more just after it.
                let ahead = entries.iter().skip(start + len.max(PREFETCH_DISTANCE));
                ahead.take(len.min(PREFETCH_DISTANCE)).for_each(|e| e.prefetch(self.arena));
                let ties = &mut entries[start..start + len];
                distinct += self.sort_ties(ties, spare, depth + PREFIX_BYTES, refills + 1);
            }
            start += len;
        }
        distinct
    }

    fn sort_ties(
        &mut self,
        ties: &mut [Entry],
        spare: &mut [Entry],
        mut depth: usize,
        refills: u32,
    ) -> usize {
        let arena = self.arena;
        if refills > MAX_REFILLS {
            let (keys, [left, right]) = (&self.keys, &mut self.scratch);
            ties.sort_unstable_by(|a, b| {
                let (left, right) = (keys.of(a.key(arena), left), keys.of(b.key(arena), right));
                left.get().cmp(right.get()).then(a.offset.cmp(&b.offset))
            });
            return ties.len();
        }
        self.refill(ties, depth);
        let prefix = ties[0].prefix;
        if prefix as u8 as usize > PREFIX_BYTES && ties.iter().all(|tie| tie.prefix == prefix) {
            depth += PREFIX_BYTES;
            depth += self.shared_bytes(ties.iter().map(|tie| tie.key(arena)), depth).len();
            self.refill(ties, depth);
        }
        radix::sort(ties, spare);
        self.sort_all_ties(ties, spare, depth, refills)
    }

    fn refill(&mut self, ties: &mut [Entry], depth: usize) {
        for at in 0..ties.len() {
            if let Some(ahead) = ties.get(at + PREFETCH_DISTANCE) {
                ahead.prefetch(self.arena);
            }
            let sort_key = self.keys.of(ties[at].key(self.arena), &mut self.scratch[0]);
            ties[at].prefix = prefix(sort_key.skip(depth));
        }
    }
}

#[inline(always)]
fn prefix(rest: Padded) -> u64 {
    (rest.head() >> 64) as u64 & !0xff | rest.len().min(PREFIX_BYTES + 1) as u64
}
