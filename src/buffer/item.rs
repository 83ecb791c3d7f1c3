//! The three things that an arena holds. Numbers are little-endian.
//!
//! ```text
//! plain record  partition: u32 | IFile record
//! group         partition: u32 | repeats: u32 | state: u64 | its first IFile record
//! chunk         CHUNK + size: u32 | next chunk: u32 | end of its values: u32 | (vint length, value)...
//! ```
//!
//! A group's first value stands `repeats` more times, and later values follow in its chunks. Its
//! state is its first and last chunk or, under a fold, the accumulator. Records are addressed by
//! the start of the IFile record.

use byteorder::{ByteOrder, LittleEndian};

use crate::prefetch::prefetch;
use crate::record::{Padded, Shape};

pub const PLAIN_HEADER: usize = 4;
pub const GROUP_HEADER: usize = 16;
pub const CHUNK_HEADER: usize = 12;

/// No partition has this bit.
const CHUNK: u32 = 1 << 31;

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
    #[inline]
    pub fn partition(self, arena: &[u8]) -> u32 {
        get(arena, self.0 - GROUP_HEADER) as u32
    }

    #[inline]
    pub fn repeats(self, arena: &[u8]) -> usize {
        get(arena, self.0 - 12)
    }

    #[inline]
    pub fn set_repeats(self, arena: &mut [u8], repeats: usize) {
        set(arena, self.0 - 12, repeats);
    }

    #[inline]
    pub fn state(self, arena: &[u8]) -> u64 {
        LittleEndian::read_u64(&arena[self.0 - 8..self.0])
    }

    #[inline]
    pub fn set_state(self, arena: &mut [u8], state: u64) {
        LittleEndian::write_u64(&mut arena[self.0 - 8..self.0], state);
    }

    #[inline]
    pub fn first_chunk(self, arena: &[u8]) -> Option<Chunk> {
        Chunk::at(get(arena, self.0 - 8))
    }

    #[inline]
    pub fn last_chunk(self, arena: &[u8]) -> Option<Chunk> {
        Chunk::at(get(arena, self.0 - 4))
    }

    /// Starts an empty chunk of `size` bytes in all at `at`.
    pub fn add_chunk(self, arena: &mut [u8], at: usize, size: usize) -> Chunk {
        let link = self.last_chunk(arena).map_or(self.0 - 8, |last| last.0 + 4);
        set(arena, link, at);
        set(arena, self.0 - 4, at);
        set(arena, at, CHUNK as usize + size);
        set(arena, at + 4, 0);
        set(arena, at + 8, at + CHUNK_HEADER);
        Chunk(at)
    }
}

#[derive(Clone, Copy)]
pub struct Chunk(pub usize);

impl Chunk {
    /// An arena starts with a group, so no chunk is at zero.
    #[inline]
    fn at(offset: usize) -> Option<Self> {
        (offset > 0).then_some(Self(offset))
    }

    #[inline]
    pub fn size(self, arena: &[u8]) -> usize {
        get(arena, self.0) - CHUNK as usize
    }

    #[inline]
    pub fn next(self, arena: &[u8]) -> Option<Self> {
        Self::at(get(arena, self.0 + 4))
    }

    #[inline]
    pub fn values_end(self, arena: &[u8]) -> usize {
        get(arena, self.0 + 8)
    }

    #[inline]
    pub fn set_values_end(self, arena: &mut [u8], end: usize) {
        set(arena, self.0 + 8, end);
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
            if partition >= CHUNK {
                self.at += Chunk(self.at).size(self.arena);
                continue;
            }
            let offset =
                self.at + if self.at < self.plain_from { GROUP_HEADER } else { PLAIN_HEADER };
            let record = &self.arena[offset..];
            let shape = Shape::read(record)?;
            self.at = offset + shape.end;
            // Each item's place depends on the last one's length, which hides the stride.
            prefetch(record, 16 * shape.end);
            return Some(Item { partition, offset, len: shape.end, key: shape.key(record) });
        }
        None
    }
}
