//! Combiners that run natively, with Java's arithmetic.

use byteorder::{BigEndian, ByteOrder};

use crate::cursor::Cursor;
use crate::error::{Error, Result};
use crate::record::{self, MAX_HEADER, PADDING, Padded};
use crate::run::{BoxedRun, Run};
use crate::vint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub op: Op,
    pub kind: Type,
    /// Accumulators hold an `i64`, or the bits of an `f64` for both floating-point types.
    pub start: u64,
}

impl Fold {
    /// Whether it may be applied at any time, any number of times.
    pub fn is_exact(self) -> bool {
        !matches!(self.kind, Type::Float | Type::Double)
    }

    #[inline]
    pub fn step(self, acc: u64, value: Padded) -> u64 {
        let word = (value.head() >> 64) as u64;
        match self.kind {
            Type::Int => self.step_integer(acc, word as i64 >> 32),
            Type::Long => self.step_integer(acc, word as i64),
            Type::VInt | Type::VLong => {
                self.step_integer(acc, vint::read(value.get()).unwrap_or_default().0)
            }
            Type::Float => self.step_float(acc, f32::from_bits((word >> 32) as u32).into()),
            Type::Double => self.step_float(acc, f64::from_bits(word)),
            Type::Opaque => acc,
        }
    }

    /// A 32-bit sum wraps when it is encoded.
    #[inline]
    fn step_integer(self, acc: u64, value: i64) -> u64 {
        let acc = acc as i64;
        (match self.op {
            Op::Sum => acc.wrapping_add(value),
            Op::Min | Op::IfLess | Op::IfLessOrEqual => acc.min(value),
            Op::Max | Op::IfGreater | Op::IfGreaterOrEqual => acc.max(value),
            Op::First => acc,
        }) as u64
    }

    #[inline]
    fn step_float(self, acc: u64, value: f64) -> u64 {
        let acc = f64::from_bits(acc);
        let take_if = |condition: bool| if condition { value } else { acc };
        match self.op {
            Op::Sum if self.kind == Type::Float => f64::from(acc as f32 + value as f32),
            Op::Sum => acc + value,
            // Unlike Rust's, Java's min and max spread NaN and put -0.0 below 0.0.
            Op::Min | Op::Max if acc.is_nan() || value.is_nan() => f64::NAN,
            Op::Min => take_if(value.total_cmp(&acc).is_lt()),
            Op::Max => take_if(value.total_cmp(&acc).is_gt()),
            Op::IfLess => take_if(value < acc),
            Op::IfLessOrEqual => take_if(value <= acc),
            Op::IfGreater => take_if(value > acc),
            Op::IfGreaterOrEqual => take_if(value >= acc),
            Op::First => acc,
        }
        .to_bits()
    }

    /// Writes the record for a key's result to the start of `out`, and returns its length.
    #[inline]
    pub fn write_record(self, out: &mut [u8], key: Padded, acc: u64) -> usize {
        let mut value = [0; 32];
        let len = self.encode(acc, &mut value);
        record::write(out, key, Padded::new(&value, len))
    }

    #[inline]
    fn encode(self, acc: u64, out: &mut [u8]) -> usize {
        // Java writes one bit pattern for every NaN.
        let float = Some(f64::from_bits(acc)).filter(|float| !float.is_nan());
        let (word, len) = match self.kind {
            Type::Int => (acc << 32, 4),
            Type::Long => (acc, 8),
            Type::VInt => return vint::write(out, (acc as i32).into()),
            Type::VLong => return vint::write(out, acc as i64),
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
        let (cursor, key, overflow) = (Cursor::new(run), Vec::new(), (Vec::new(), 0));
        Self { fold, cursor, more: false, passing: false, key, overflow, records: 0 }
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
            let mut acc = self.fold.start;
            loop {
                acc = self.fold.step(acc, self.value()?);
                if !self.next_value()? {
                    break;
                }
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
