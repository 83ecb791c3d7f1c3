//! The IFile record, in which buffers, spills and the output all hold data: the key's length and
//! the value's as vints, then the key and the value.

mod batch;
mod cursor;
mod keys;
mod run;
pub mod vint;

use std::num::NonZeroUsize;

pub use batch::{Batch, Frame, Incoming, LargeRecord, Record};
pub use cursor::{Cursor, WINDOW};
pub use keys::Keys;
pub use run::{BoxedRun, MIN_READ, Run, SMALL_RECORD};

use crate::base::prefetch::prefetch_to_write;

/// Both lengths fit a Java `int`.
pub const MAX_HEADER: usize = 10;

/// Bytes kept after the end of every buffer of records, so that short keys and records can be
/// moved as whole words.
pub const PADDING: usize = 32;

/// Records often go to memory that the other thread has just read. Where the two cores share no
/// cache, claiming it this far ahead takes a quarter off a merge.
const WRITE_AHEAD: usize = 1024;

/// Ends each segment of the output.
pub const END_OF_SEGMENT: [u8; 2] = [0xff, 0xff];

/// Where a record's parts end, counted from its start.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub key_start: usize,
    pub key_end: usize,
    pub end: usize,
}

impl Shape {
    /// `None` if `bytes` ends within the header, or if a length is not one.
    #[inline(always)]
    pub fn read(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [key_len, value_len, ..] if key_len | value_len < 0x80 => {
                Some(Self::new(2, key_len.into(), value_len.into()))
            }
            _ => {
                let (lengths, header) = Self::read_long(bytes)?;
                Some(Self::new(header.get(), (lengths >> 32) as usize, lengths as u32 as usize))
            }
        }
    }

    /// Both lengths in one word, and the header's size. That fits two registers; a result passed
    /// through memory would stall the common path too.
    #[inline(never)]
    fn read_long(bytes: &[u8]) -> Option<(u64, NonZeroUsize)> {
        let length = |value: i64| u64::try_from(i32::try_from(value).ok()?).ok();
        let (key_len, first) = vint::read(bytes)?;
        let (value_len, second) = vint::read(&bytes[first..])?;
        Some((length(key_len)? << 32 | length(value_len)?, NonZeroUsize::new(first + second)?))
    }

    /// Writes the header to the start of `out`.
    #[inline]
    pub fn write(out: &mut [u8], key_len: usize, value_len: usize) -> Self {
        let first = vint::write(out, key_len as i64);
        let second = vint::write(&mut out[first..], value_len as i64);
        Self::new(first + second, key_len, value_len)
    }

    #[inline]
    fn new(key_start: usize, key_len: usize, value_len: usize) -> Self {
        Self { key_start, key_end: key_start + key_len, end: key_start + key_len + value_len }
    }

    #[inline]
    pub fn key(self, record: &[u8]) -> Padded<'_> {
        Padded::new(&record[self.key_start..], self.key_end - self.key_start)
    }

    #[inline]
    pub fn value(self, record: &[u8]) -> Padded<'_> {
        Padded::new(&record[self.key_end..], self.end - self.key_end)
    }
}

/// Writes a whole record to the start of `out` and returns its length.
#[inline]
pub fn write(out: &mut [u8], key: Padded, value: Padded) -> usize {
    let shape = Shape::write(out, key.len(), value.len());
    key.copy_to(&mut out[shape.key_start..]);
    value.copy_to(&mut out[shape.key_end..]);
    shape.end
}

/// Some bytes together with whatever follows them. Keys and records are mostly short and of
/// unpredictable length, and handling a fixed width instead avoids a branch on that length.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    bytes: &'a [u8],
    len: usize,
}

impl<'a> Padded<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], len: usize) -> Self {
        Self { bytes, len }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn get(self) -> &'a [u8] {
        &self.bytes[..self.len]
    }

    #[inline]
    pub fn skip(self, count: usize) -> Self {
        let count = count.min(self.len);
        Self::new(&self.bytes[count..], self.len - count)
    }

    #[inline]
    pub fn first(self, count: usize) -> Self {
        Self::new(self.bytes, count.min(self.len))
    }

    /// The first 16 bytes as a big-endian number, filled up with zeros.
    #[inline(always)]
    pub fn head(self) -> u128 {
        const MASKS: [u128; 17] = {
            let mut masks = [u128::MAX; 17];
            let mut len = 0;
            while len < 16 {
                masks[len] = !(u128::MAX >> (8 * len));
                len += 1;
            }
            masks
        };
        let word = self
            .bytes
            .first_chunk()
            .copied()
            .map_or_else(|| unpadded_head(self.bytes), u128::from_be_bytes);
        word & MASKS[self.len.min(16)]
    }

    #[inline(always)]
    pub fn equals(self, other: Padded) -> bool {
        self.len == other.len
            && if self.len <= 16 { self.head() == other.head() } else { self.get() == other.get() }
    }

    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        let end = out.len() + self.len;
        match self.bytes.first_chunk::<PADDING>() {
            Some(bytes) if self.len <= PADDING => out.extend_from_slice(bytes),
            _ => append(self.get(), out),
        }
        out.truncate(end);
    }

    /// Copies to the start of `out`, and may overwrite up to [`PADDING`] bytes of it.
    #[inline]
    pub fn copy_to(self, out: &mut [u8]) {
        prefetch_to_write(out, WRITE_AHEAD);
        match (self.bytes.first_chunk::<PADDING>(), out.first_chunk_mut()) {
            (Some(from), Some(to)) if self.len <= PADDING => *to = *from,
            _ => copy(self.get(), out),
        }
    }
}

#[cold]
fn unpadded_head(bytes: &[u8]) -> u128 {
    let mut word = [0; 16];
    word[..bytes.len()].copy_from_slice(bytes);
    u128::from_be_bytes(word)
}

/// Inlined, this and the next would be merged with the fixed-width copy into one call of `memcpy`.
#[inline(never)]
fn copy(bytes: &[u8], out: &mut [u8]) {
    prefetch_to_write(out, WRITE_AHEAD + 64);
    out[..bytes.len()].copy_from_slice(bytes);
}

#[inline(never)]
fn append(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(bytes);
}
