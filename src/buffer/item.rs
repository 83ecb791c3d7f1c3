//! The three things that an arena holds. Numbers are little-endian.
//!
//! ```text
//! plain record  partition: u32 | IFile record
//! group         partition: u32 | repeats: u32 | state: u64 | its first IFile record
//! value list    VALUE_LIST + size: u32 | next list: u32 | end of its values: u32 | (vint length, value)...
//! ```
//!
//! A group's first value stands `repeats` more times, and later values follow in its lists. Its
//! state is its first and last list or, under a fold, the accumulator. Records are addressed by
//! the start of the IFile record.

use byteorder::{ByteOrder, LittleEndian};

use crate::base::prefetch::prefetch;
use crate::record::{Padded, Shape};

pub const PLAIN_HEADER: usize = 4;
pub const GROUP_HEADER: usize = 16;
pub const VALUE_LIST_HEADER: usize = 12;

/// How far before a group's record each of its fields is. The two links are its state.
const REPEATS: usize = 12;
const STATE: usize = 8;
const FIRST_LINK: usize = 8;
const LAST_LINK: usize = 4;

/// Where a list's fields are in it.
const NEXT: usize = 4;
const VALUES_END: usize = 8;

/// A walk passes about this many items in the time of one fetch from memory.
const ITEMS_AHEAD: usize = 16;

/// No partition has this bit.
const VALUE_LIST: u32 = 1 << 31;

#[inline]
fn get(arena: &[u8], at: usize) -> usize {
    LittleEndian::read_u32(&arena[at..at + 4]) as usize
}

#[inline]
pub fn set(arena: &mut [u8], at: usize, value: usize) {
    LittleEndian::write_u32(&mut arena[at..at + 4], value as u32);
}

#[derive(Clone, Copy)]
pub struct Group(pub usize);

impl Group {
    #[inline(always)]
    pub fn has_key(self, arena: &[u8], partition: u32, key: Padded) -> bool {
        let record = &arena[self.0..];
        Shape::read(record).unwrap_or_default().key(record).equals(key)
            && get(arena, self.0 - GROUP_HEADER) as u32 == partition
    }

    #[inline(always)]
    pub fn first_value(self, arena: &[u8]) -> Padded<'_> {
        let record = &arena[self.0..];
        Shape::read(record).unwrap_or_default().value(record)
    }

    #[inline]
    pub fn repeats(self, arena: &[u8]) -> usize {
        get(arena, self.0 - REPEATS)
    }

    #[inline]
    pub fn set_repeats(self, arena: &mut [u8], repeats: usize) {
        set(arena, self.0 - REPEATS, repeats);
    }

    #[inline]
    pub fn state(self, arena: &[u8]) -> i64 {
        LittleEndian::read_i64(&arena[self.0 - STATE..self.0])
    }

    #[inline]
    pub fn set_state(self, arena: &mut [u8], state: i64) {
        LittleEndian::write_i64(&mut arena[self.0 - STATE..self.0], state);
    }

    #[inline]
    pub fn first_list(self, arena: &[u8]) -> Option<ValueList> {
        ValueList::at(get(arena, self.0 - FIRST_LINK))
    }

    #[inline]
    pub fn last_list(self, arena: &[u8]) -> Option<ValueList> {
        ValueList::at(get(arena, self.0 - LAST_LINK))
    }

    /// Starts an empty list of `size` bytes in all at `at`.
    pub fn add_list(self, arena: &mut [u8], at: usize, size: usize) -> ValueList {
        let link = self.last_list(arena).map_or(self.0 - FIRST_LINK, |last| last.0 + NEXT);
        set(arena, link, at);
        set(arena, self.0 - LAST_LINK, at);
        set(arena, at, VALUE_LIST as usize + size);
        set(arena, at + NEXT, 0);
        set(arena, at + VALUES_END, at + VALUE_LIST_HEADER);
        ValueList(at)
    }
}

#[derive(Clone, Copy)]
pub struct ValueList(pub usize);

impl ValueList {
    /// An arena starts with a group, so no list is at zero.
    #[inline]
    fn at(offset: usize) -> Option<Self> {
        (offset > 0).then_some(Self(offset))
    }

    #[inline]
    pub fn size(self, arena: &[u8]) -> usize {
        get(arena, self.0) - VALUE_LIST as usize
    }

    #[inline]
    pub fn next(self, arena: &[u8]) -> Option<Self> {
        Self::at(get(arena, self.0 + NEXT))
    }

    #[inline]
    pub fn values_end(self, arena: &[u8]) -> usize {
        get(arena, self.0 + VALUES_END)
    }

    #[inline]
    pub fn set_values_end(self, arena: &mut [u8], end: usize) {
        set(arena, self.0 + VALUES_END, end);
    }
}

/// A group or a plain record.
pub struct Item<'a> {
    pub partition: u32,
    pub offset: usize,
    pub len: usize,
    pub key: Padded<'a>,
}

/// The items of `arena[..end]`, oldest first. Plain records start at `plain_from`.
pub fn walk(arena: &[u8], plain_from: usize, end: usize) -> impl Iterator<Item = Item<'_>> {
    Walk { arena, plain_from, at: 0, end }
}

struct Walk<'a> {
    arena: &'a [u8],
    plain_from: usize,
    at: usize,
    end: usize,
}

impl<'a> Iterator for Walk<'a> {
    type Item = Item<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Item<'a>> {
        while self.at < self.end {
            let partition = get(self.arena, self.at) as u32;
            if partition >= VALUE_LIST {
                self.at += ValueList(self.at).size(self.arena);
                continue;
            }
            let offset =
                self.at + if self.at < self.plain_from { GROUP_HEADER } else { PLAIN_HEADER };
            let record = &self.arena[offset..];
            let shape = Shape::read(record)?;
            self.at = offset + shape.end;
            // Each item's place depends on the last one's length, which hides the stride.
            prefetch(record, ITEMS_AHEAD * shape.end);
            return Some(Item { partition, offset, len: shape.end, key: shape.key(record) });
        }
        None
    }
}
