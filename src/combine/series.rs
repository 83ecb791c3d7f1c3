//! Prepares a combiner's input. A series is some neighbouring records whose keys have identical
//! bytes, and Java can take it in with far less work than the same records one by one.
//!
//! The input stays a stream of IFile records, with a mark before each series: [`MARK`], the series'
//! length in bytes and in records as big-endian `u16`s, and the fold of its values after one byte
//! for that fold's length. The length is zero without a fold, and for one that keeps the first value.

use crate::base::{Error, Result};
use crate::fold::Fold;
use crate::record::{MAX_HEADER, MIN_READ, PADDING, Run, Shape};

/// As the length of a key it would be -1.
pub const MARK: u8 = 0xff;

/// The size of a mark without its fold.
pub const MARK_HEADER: usize = 6;

/// No mark is longer, so marks at most double a stretch.
const SHORTEST_SERIES: usize = 16;

pub struct SeriesMarker {
    fold: Option<Fold>,
    input: Vec<u8>,
    /// The bytes at the start of `input` that are part of a record's header.
    held: usize,
    /// The bytes still to come of a record whose start has been passed on.
    unfinished: usize,
    marked: Vec<u8>,
}

impl SeriesMarker {
    pub fn new(fold: Option<Fold>) -> Self {
        Self { fold, input: vec![0; MIN_READ], held: 0, unfinished: 0, marked: Vec::new() }
    }

    /// The next stretch of the run's partition, which is empty only at its end. It has at most
    /// `most` bytes, and never ends within a series.
    pub fn read(&mut self, run: &mut dyn Run, most: usize) -> Result<&[u8]> {
        let room = (most / 2).min(u16::MAX.into());
        self.input.resize(room + PADDING, 0);
        self.marked.clear();
        while self.marked.is_empty() {
            let count = run.read(&mut self.input[self.held..room])?;
            if count == 0 && self.held + self.unfinished == 0 {
                break;
            }
            let end = self.held + count;
            let passed = self.mark(end);
            self.input.copy_within(passed..end, 0);
            self.held = end - passed;
            if count == 0 || self.held >= MAX_HEADER {
                return Err(Error::Malformed("record"));
            }
        }
        Ok(&self.marked)
    }

    /// Discards the rest of the run's partition.
    pub fn skip(&mut self, run: &mut dyn Run) -> Result<()> {
        (self.held, self.unfinished) = (0, 0);
        while run.read(&mut self.input)? > 0 {}
        Ok(())
    }

    /// Passes on the input up to `end`, but for an incomplete header. Returns where it stopped.
    fn mark(&mut self, end: usize) -> usize {
        let (mut copied, mut at) = (0, self.unfinished);
        while let Some(first) = self.input.get(at..end).and_then(Shape::read) {
            let series = Series::starting(&self.input[at..], first, end - at, self.fold);
            if series.count > 1 && series.len >= SHORTEST_SERIES {
                self.marked.extend_from_slice(&self.input[copied..at]);
                copied = at;
                series.write_mark(&mut self.marked, self.fold);
            }
            at += series.len;
        }
        self.unfinished = at.saturating_sub(end);
        self.marked.extend_from_slice(&self.input[copied..at.min(end)]);
        at.min(end)
    }
}

struct Series {
    len: usize,
    count: usize,
    /// The fold of the values, if there is one.
    acc: i64,
}

impl Series {
    /// Only the first record may reach beyond `available`, and is then alone. A series also ends
    /// where its sum would wrap.
    #[inline]
    fn starting(records: &[u8], first: Shape, available: usize, fold: Option<Fold>) -> Self {
        let mut series = Self { len: first.end, count: 1, acc: 0 };
        if first.end >= available {
            return series;
        }
        series.acc = fold.map_or(0, |fold| fold.first(first.value(records)));
        while let Some(next) = Shape::read(&records[series.len..available])
            && series.len + next.end <= available
            && let record = &records[series.len..]
            && next.key(record).equals(first.key(records))
            && let Some(acc) = fold.map_or(Some(0), |f| f.step(series.acc, next.value(record)))
        {
            series = Self { len: series.len + next.end, count: series.count + 1, acc };
        }
        series
    }

    fn write_mark(&self, out: &mut Vec<u8>, fold: Option<Fold>) {
        let mut value = [0; PADDING];
        let value_len = fold.map_or(0, |fold| fold.encode(self.acc, &mut value));
        let ([len_high, len_low], [count_high, count_low]) =
            ((self.len as u16).to_be_bytes(), (self.count as u16).to_be_bytes());
        let header: [u8; MARK_HEADER] =
            [MARK, len_high, len_low, count_high, count_low, value_len as u8];
        out.extend_from_slice(&header);
        out.extend_from_slice(&value[..value_len]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fold::{Op, Type};
    use crate::record::{self, Padded};

    const MOST: usize = 32 << 10;
    const SUM: Fold = Fold { op: Op::Sum, kind: Type::Int, start: 0 };

    /// Hands out its bytes in pieces of one size.
    struct Pieces<'a>(std::slice::Chunks<'a, u8>);

    impl Run for Pieces<'_> {
        fn next_partition(&mut self) -> Result<Option<u32>> {
            Ok(None)
        }

        fn read(&mut self, out: &mut [u8]) -> Result<usize> {
            let piece = self.0.next().unwrap_or_default();
            out[..piece.len()].copy_from_slice(piece);
            Ok(piece.len())
        }
    }

    fn record(key: &[u8], value: i32) -> Vec<u8> {
        let mut out = vec![0; MAX_HEADER + key.len() + PADDING];
        let value = value.to_be_bytes();
        let len = record::write(&mut out, Padded::new(key, key.len()), Padded::new(&value, 4));
        out[..len].to_vec()
    }

    fn marked(records: &[u8], piece: usize) -> Result<Vec<u8>> {
        let (mut marker, mut run) = (SeriesMarker::new(Some(SUM)), Pieces(records.chunks(piece)));
        let mut all = Vec::new();
        while let stretch @ [_, ..] = marker.read(&mut run, MOST)? {
            assert!(stretch.len() <= MOST);
            all.extend_from_slice(stretch);
        }
        Ok(all)
    }

    #[test]
    fn a_series_ends_with_its_key_or_before_its_sum_wraps() {
        let first = [record(b"aa", i32::MAX - 1), record(b"aa", 1)].concat();
        let second = [record(b"aa", 1), record(b"aa", 2), record(b"aa", 3)].concat();
        let lone = record(b"ab", 4);
        let expected = [
            &[MARK, 0, 16, 0, 2, 4, 0x7f, 0xff, 0xff, 0xff][..],
            &first,
            &[MARK, 0, 24, 0, 3, 4, 0, 0, 0, 6],
            &second,
            &lone,
        ];
        assert_eq!(
            marked(&[first.clone(), second.clone(), lone.clone()].concat(), 99).unwrap(),
            expected.concat()
        );
    }

    #[test]
    fn records_pass_unchanged_wherever_the_run_cuts_them() {
        let lengths = [0, 0, 0, 1, 1, 200, 200, 200, 3, 40_000, 40_000, 3, 3];
        let records: Vec<u8> =
            lengths.iter().flat_map(|&len| record(&vec![MARK; len], -1)).collect();
        for piece in (1..40).chain([500, MIN_READ]) {
            let (all, mut unmarked) = (marked(&records, piece).unwrap(), Vec::new());
            let mut rest = &all[..];
            while let [first, ..] = *rest {
                if first == MARK {
                    rest = &rest[MARK_HEADER + 4..];
                }
                unmarked
                    .extend_from_slice(rest.split_off(..Shape::read(rest).unwrap().end).unwrap());
            }
            assert!(unmarked == records, "in pieces of {piece}");
        }
    }

    #[test]
    fn a_run_that_ends_within_a_record_is_an_error() {
        let whole = record(&[1; 200], 1);
        for len in [1, 2, 3, 100, whole.len() - 1] {
            assert!(marked(&whole[..len], 64).is_err(), "after {len} bytes");
        }
    }
}
