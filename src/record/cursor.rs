//! Reads a run record by record.

use crate::base::prefetch::prefetch;
use crate::base::{Error, Result};
use crate::record::{BoxedRun, MAX_HEADER, MIN_READ, PADDING, Padded, SMALL_RECORD, Shape};

/// Small enough for the cursors of a merge to stay in the second-level cache.
pub const WINDOW: usize = 24 << 10;

/// How much of a record a merge usually looks at.
const KEY_HEAD: usize = 16;

/// The current record's key is always in memory, and so is a small value. A long value
/// passes through in pieces.
pub struct Cursor<'a> {
    pub run: BoxedRun<'a>,
    window: Vec<u8>,
    /// The window's size unless a key is longer.
    usual: usize,
    start: usize,
    end: usize,
    shape: Shape,
    /// The bytes of the current record that have not been taken.
    left: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(run: BoxedRun<'a>) -> Self {
        Self::with_window(run, WINDOW)
    }

    /// A window below [`MIN_READ`] is only for a run that asks for no least room.
    pub fn with_window(run: BoxedRun<'a>, size: usize) -> Self {
        let window = vec![0; size + PADDING];
        Self { run, window, usual: size, start: 0, end: 0, shape: Shape::default(), left: 0 }
    }

    /// Puts back the bytes that were taken last, from the start of a record. [`Self::advance`] then
    /// makes that record current.
    pub fn unread(&mut self, mut taken: Vec<u8>) {
        if !taken.is_empty() {
            taken.extend_from_slice(&self.window[self.start..self.end]);
            (self.start, self.end) = (0, taken.len());
            taken.resize(self.end + PADDING, 0);
            self.window = taken;
        }
        self.left = 0;
    }

    /// Makes the next record current, once all of the last has been taken or skipped. Returns
    /// false at the end of the partition.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        let buffered = &self.window[self.start..self.end];
        match Shape::read(buffered) {
            Some(shape) if shape.end <= buffered.len() => {
                (self.shape, self.left) = (shape, shape.end);
                // In a merge, other runs have their turn before the record after this is needed.
                prefetch(buffered, shape.end + KEY_HEAD);
                Ok(true)
            }
            _ => self.advance_with_refill(),
        }
    }

    #[cold]
    fn advance_with_refill(&mut self) -> Result<bool> {
        loop {
            let buffered = &self.window[self.start..self.end];
            match Shape::read(buffered) {
                Some(shape) if shape.end.min(shape.key_end + SMALL_RECORD) <= buffered.len() => {
                    (self.shape, self.left) = (shape, shape.end);
                    return Ok(true);
                }
                None if buffered.len() >= MAX_HEADER => return Err(Error::Malformed("record")),
                _ => {}
            }
            if !self.refill()? {
                let clean_end = self.start == self.end;
                return if clean_end { Ok(false) } else { Err(Error::Malformed("record")) };
            }
        }
    }

    fn refill(&mut self) -> Result<bool> {
        if self.start > 0 {
            self.window.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        // Only a long key makes the window grow, and it shrinks again after that key.
        let size =
            PADDING + self.usual + if self.end + MIN_READ <= self.usual { 0 } else { self.end };
        let growth = size.saturating_sub(self.window.len());
        self.window.try_reserve(growth).map_err(|_| Error::OutOfMemory(size))?;
        self.window.resize(size, 0);
        self.window.shrink_to(2 * size);
        let count = self.run.read(&mut self.window[self.end..size - PADDING])?;
        self.end += count;
        Ok(count > 0)
    }

    /// Valid until some of the record is taken.
    #[inline]
    pub fn key(&self) -> Padded<'_> {
        self.shape.key(&self.window[self.start..])
    }

    /// The value, if all of it is in memory. Valid until some of the record is taken.
    #[inline]
    pub fn value(&self) -> Option<Padded<'_>> {
        let whole = self.start + self.shape.end <= self.end;
        whole.then(|| self.shape.value(&self.window[self.start..]))
    }

    /// The keys of the current record and of those after it that are in memory.
    pub fn keys_ahead(&self) -> impl Iterator<Item = Padded<'_>> {
        let mut rest = &self.window[self.start..self.end];
        std::iter::from_fn(move || {
            let shape = Shape::read(rest)?;
            let key = (shape.key_end <= rest.len()).then(|| shape.key(rest))?;
            rest = rest.get(shape.end..).unwrap_or_default();
            Some(key)
        })
    }

    /// Whether some of the current record has yet to be taken.
    #[inline]
    pub fn in_record(&self) -> bool {
        self.left > 0
    }

    /// How much of the current record has yet to be taken.
    #[inline]
    pub fn left(&self) -> usize {
        self.left
    }

    /// Moves as much of the current record as fits to `out`, and returns that length.
    #[inline]
    pub fn take(&mut self, out: &mut [u8]) -> Result<usize> {
        let len = self.left;
        if len > out.len() || self.start + len > self.end {
            return self.take_in_pieces(out);
        }
        Padded::new(&self.window[self.start..], len).copy_to(out);
        (self.start, self.left) = (self.start + len, 0);
        Ok(len)
    }

    #[cold]
    fn take_in_pieces(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut taken = 0;
        while self.in_record() && taken < out.len() {
            let piece = self.next_piece(out.len() - taken)?;
            out[taken..taken + piece.len()].copy_from_slice(piece);
            taken += piece.len();
        }
        Ok(taken)
    }

    #[inline]
    pub fn skip(&mut self) -> Result<()> {
        while self.in_record() {
            self.next_piece(usize::MAX)?;
        }
        Ok(())
    }

    #[inline]
    fn next_piece(&mut self, most: usize) -> Result<&[u8]> {
        if self.start == self.end && !self.refill()? {
            return Err(Error::Malformed("record"));
        }
        let len = self.left.min(most).min(self.end - self.start);
        self.start += len;
        self.left -= len;
        Ok(&self.window[self.start - len..self.start])
    }
}
