//! Combiners that run natively, with Java's arithmetic.

use byteorder::{BigEndian, ByteOrder};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::record::{self, BoxedRun, Cursor, MAX_HEADER, PADDING, Padded, Run, vint};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Op {
    Sum,
    Min,
    Max,
    IfLess,
    IfLessOrEqual,
    IfGreater,
    IfGreaterOrEqual,
    First,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Type {
    Int,
    Long,
    VInt,
    VLong,
    Float,
    Double,
    Opaque,
}

/// For every accumulator that a fold can reach, `step(start, encode(acc))` is `acc` again. So a
/// partial result can stand first among the remaining values and change nothing.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Fold {
    pub op: Op,
    #[serde(rename = "type")]
    pub kind: Type,
    /// Accumulators hold an integer, or the bits of an `f64` for both floating-point types.
    pub start: i64,
}

impl Fold {
    /// Whether it may be applied at any time, any number of times.
    pub fn is_exact(self) -> bool {
        !matches!(self.kind, Type::Float | Type::Double)
    }

    /// The accumulator for a key's first value. A sum starts from zero, so that always fits.
    #[inline]
    pub fn first(self, value: Padded) -> i64 {
        self.step(self.start, value).unwrap_or(self.start)
    }

    /// `None` if an integer sum would wrap. Its record then ends, and `value` starts another: a
    /// reducer that adds in a wider type gets the true total, and one that wraps gets stock's.
    #[inline]
    pub fn step(self, acc: i64, value: Padded) -> Option<i64> {
        let word = (value.head() >> 64) as u64;
        let varying = || vint::read(value.get()).unwrap_or_default().0;
        let fits_int = |acc: &i64| i32::try_from(*acc).is_ok();
        match self.kind {
            Type::Int => self.step_integer(acc, word as i64 >> 32).filter(fits_int),
            Type::Long => self.step_integer(acc, word as i64),
            Type::VInt => self.step_integer(acc, varying()).filter(fits_int),
            Type::VLong => self.step_integer(acc, varying()),
            Type::Float => Some(self.step_float(acc, f32::from_bits((word >> 32) as u32).into())),
            Type::Double => Some(self.step_float(acc, f64::from_bits(word))),
            Type::Opaque => Some(acc),
        }
    }

    #[inline]
    fn step_integer(self, acc: i64, value: i64) -> Option<i64> {
        match self.op {
            Op::Sum => acc.checked_add(value),
            Op::Min | Op::IfLess | Op::IfLessOrEqual => Some(acc.min(value)),
            Op::Max | Op::IfGreater | Op::IfGreaterOrEqual => Some(acc.max(value)),
            Op::First => Some(acc),
        }
    }

    #[inline]
    fn step_float(self, acc: i64, value: f64) -> i64 {
        let acc = f64::from_bits(acc as u64);
        let value_if = |condition: bool| if condition { value } else { acc };
        match self.op {
            Op::Sum if self.kind == Type::Float => f64::from(acc as f32 + value as f32),
            Op::Sum => acc + value,
            // Unlike Rust's, Java's min and max spread NaN and put -0.0 below 0.0.
            Op::Min | Op::Max if acc.is_nan() || value.is_nan() => f64::NAN,
            Op::Min => value_if(value.total_cmp(&acc).is_lt()),
            Op::Max => value_if(value.total_cmp(&acc).is_gt()),
            Op::IfLess => value_if(value < acc),
            Op::IfLessOrEqual => value_if(value <= acc),
            Op::IfGreater => value_if(value > acc),
            Op::IfGreaterOrEqual => value_if(value >= acc),
            Op::First => acc,
        }
        .to_bits() as i64
    }

    /// Writes the record for a key's result to the start of `out`, and returns its length.
    #[inline]
    pub fn write_record(self, out: &mut [u8], key: Padded, acc: i64) -> usize {
        let mut value = [0; PADDING];
        let len = self.encode(acc, &mut value);
        record::write(out, key, Padded::new(&value, len))
    }

    #[inline]
    pub(crate) fn encode(self, acc: i64, out: &mut [u8]) -> usize {
        // Java writes one bit pattern for every NaN.
        let float = Some(f64::from_bits(acc as u64)).filter(|float| !float.is_nan());
        let (word, len) = match self.kind {
            Type::Int => ((acc as u64) << 32, 4),
            Type::Long => (acc as u64, 8),
            Type::VInt => return vint::write(out, (acc as i32).into()),
            Type::VLong => return vint::write(out, acc),
            Type::Float => {
                (u64::from(float.map_or(0x7fc0_0000, |f| (f as f32).to_bits())) << 32, 4)
            }
            Type::Double => (float.map_or(0x7ff8 << 48, f64::to_bits), 8),
            Type::Opaque => (0, 0),
        };
        BigEndian::write_u64(out, word);
        len
    }
}

/// A sorted run with each stretch of identical keys folded into one record.
pub struct Folded<'a> {
    fold: Fold,
    cursor: Cursor<'a>,
    /// Whether the cursor is at the first record of a key.
    more: bool,
    /// Whether the cursor's record, the first of its key, is being passed on as it is.
    passing: bool,
    key: Vec<u8>,
    /// A result that did not fit the caller's buffer, and how much of it has been read.
    overflow: (Vec<u8>, usize),
    pub records: u64,
}

impl<'a> Folded<'a> {
    pub fn new(run: BoxedRun<'a>, fold: Fold) -> Self {
        Self {
            fold,
            cursor: Cursor::new(run),
            more: false,
            passing: false,
            key: Vec::new(),
            overflow: (Vec::new(), 0),
            records: 0,
        }
    }

    fn start_key(&mut self) {
        let key = self.cursor.key();
        self.key.resize(key.len() + PADDING, 0);
        key.copy_to(&mut self.key);
        self.records += 1;
    }

    fn key(&self) -> Padded<'_> {
        Padded::new(&self.key, self.key.len() - PADDING)
    }

    /// Leaves the current record, and tells whether the next has the same key.
    fn next_value(&mut self) -> Result<bool> {
        self.cursor.skip()?;
        self.more = self.cursor.advance()?;
        Ok(self.more && self.cursor.key().equals(self.key()))
    }

    fn read_firsts(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut len = 0;
        while self.more {
            if !self.passing {
                self.start_key();
            }
            len += self.cursor.take(&mut out[len..])?;
            self.passing = self.cursor.in_record();
            if self.passing {
                break;
            }
            while self.next_value()? {}
        }
        Ok(len)
    }

    fn read_results(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut len = 0;
        while self.more && self.overflow.0.is_empty() {
            self.start_key();
            let mut acc = self.fold.first(self.value()?);
            while self.next_value()?
                && let Some(next) = self.fold.step(acc, self.value()?)
            {
                acc = next;
            }
            let most = MAX_HEADER + self.key().len() + vint::MAX_LEN;
            if most <= out.len() - len {
                len += self.fold.write_record(&mut out[len..], self.key(), acc);
            } else {
                let mut record = vec![0; most];
                let record_len = self.fold.write_record(&mut record, self.key(), acc);
                record.truncate(record_len);
                self.overflow = (record, 0);
            }
        }
        let (record, done) = &mut self.overflow;
        let count = (record.len() - *done).min(out.len() - len);
        out[len..len + count].copy_from_slice(&record[*done..*done + count]);
        *done += count;
        if *done == record.len() {
            self.overflow = (Vec::new(), 0);
        }
        Ok(len + count)
    }

    fn value(&self) -> Result<Padded<'_>> {
        self.cursor.value().ok_or(Error::Malformed("number"))
    }
}

impl Run for Folded<'_> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        let partition = self.cursor.run.next_partition()?;
        self.more = partition.is_some() && self.cursor.advance()?;
        Ok(partition)
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        if self.fold.op == Op::First { self.read_firsts(out) } else { self.read_results(out) }
    }
}
