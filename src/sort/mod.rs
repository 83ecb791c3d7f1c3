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

/// Entries ahead whose records are fetched; about one memory latency's worth of work.
pub const PREFETCH_DISTANCE: usize = 16;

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
        prefetch(arena, offset + last.min(64));
        if last > 64 {
            prefetch(arena, offset + last.min(128));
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
}

impl<'a, K: SortKeys> Sorter<'a, K> {
    pub fn new(arena: &'a [u8], keys: K) -> Self {
        Self { arena, keys, scratch: Default::default() }
    }

    /// The prefix for the sort key's bytes from `depth` on.
    #[inline(always)]
    pub fn prefix(&mut self, key: Padded, depth: usize) -> u64 {
        let sort_key = self.keys.of(key, &mut self.scratch[0]);
        if K::FIXED {
            return (sort_key.head() >> 64) as u64;
        }
        let rest = sort_key.skip(depth);
        (rest.head() >> 64) as u64 & !0xff | rest.len().min(PREFIX_BYTES + 1) as u64
    }

    /// How many leading bytes these keys' sort keys share, given that they share `depth`.
    pub fn shared_depth(
        &mut self,
        mut keys: impl Iterator<Item = Padded<'a>>,
        depth: usize,
    ) -> usize {
        let [first_scratch, scratch] = &mut self.scratch;
        let Some(first) = keys.next().filter(|_| !K::FIXED) else { return depth };
        let mut shared = self.keys.of(first, first_scratch).skip(depth).get();
        for key in keys {
            shared = &shared[..common_prefix(shared, self.keys.of(key, scratch).skip(depth).get())];
            // So few bytes are not worth the rest of the pass.
            if shared.len() < 3 {
                return depth;
            }
        }
        depth + shared.len()
    }

    /// Sorts entries that hold their prefix for `depth`, keeping the order of equal keys. Returns
    /// the number of distinct keys.
    pub fn sort(&mut self, entries: &mut [Entry], spare: &mut [Entry], depth: usize) -> usize {
        self.sort_from(entries, spare, depth, 0)
    }

    fn sort_from(
        &mut self,
        entries: &mut [Entry],
        spare: &mut [Entry],
        depth: usize,
        refills: u32,
    ) -> usize {
        radix::sort(entries, spare);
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
            depth = self.shared_depth(ties.iter().map(|tie| tie.key(arena)), depth + PREFIX_BYTES);
            self.refill(ties, depth);
        }
        self.sort_from(ties, spare, depth, refills)
    }

    fn refill(&mut self, ties: &mut [Entry], depth: usize) {
        for at in 0..ties.len() {
            if let Some(ahead) = ties.get(at + PREFETCH_DISTANCE) {
                ahead.prefetch(self.arena);
            }
            ties[at].prefix = self.prefix(ties[at].key(self.arena), depth);
        }
    }
}
