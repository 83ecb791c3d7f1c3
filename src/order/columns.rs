//! A span of a delimited string, as in `sort -k`.

use serde::{Deserialize, Serialize};

use crate::record::Padded;

/// Columns, and bytes within a column, count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Columns {
    pub separator: u8,
    pub first: u32,
    /// How many bytes of the first column are left out.
    pub skipped: u32,
    /// `None` runs to the end of the string.
    pub last: Option<u32>,
    /// How many bytes are taken from the start of the last column on; `None` takes that column.
    pub taken: Option<u32>,
}

impl Columns {
    pub fn single(separator: u8, column: u32) -> Self {
        Self { separator, first: column, skipped: 0, last: Some(column), taken: None }
    }

    /// Empty if the string has too few columns.
    #[inline]
    pub fn select<'a>(&self, text: Padded<'a>) -> Padded<'a> {
        let Some(start) = self.start_of(self.first, text) else { return text.first(0) };
        let last_start = self.last.and_then(|last| {
            if last == self.first { Some(start) } else { self.start_of(last, text) }
        });
        let end = last_start.map_or(text.len(), |at| {
            at + self.taken.map_or_else(|| self.column_len(text.skip(at)), |taken| taken as usize)
        });
        text.first(end).skip(start + self.skipped as usize)
    }

    #[inline(always)]
    fn start_of(&self, column: u32, text: Padded) -> Option<usize> {
        (0..column).try_fold(0, |start, _| {
            Some(start + self.column_len(text.skip(start)) + 1).filter(|&next| next <= text.len())
        })
    }

    /// Looks at 16 bytes at a time, since a branch on each would be mispredicted in every key.
    #[inline(always)]
    fn column_len(&self, text: Padded) -> usize {
        const ONES: u128 = u128::MAX / 0xff;
        let mut at = 0;
        while at < text.len() {
            let others = text.skip(at).head().swap_bytes() ^ (ONES * u128::from(self.separator));
            let separators = others.wrapping_sub(ONES) & !others & (ONES << 7);
            if separators != 0 {
                return text.len().min(at + separators.trailing_zeros() as usize / 8);
            }
            at += size_of::<u128>();
        }
        text.len()
    }
}
