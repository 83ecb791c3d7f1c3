//! Key order. One description, an [`Order`], serves built-in and guessed keys, sort and merge.

mod arbiter;
mod field;
mod guess;
mod keys;
mod normalize;
pub mod sort_key;

pub use arbiter::{Arbiter, Checked};
pub use field::Field;
pub use keys::Keys;

use crate::error::{Error, Result};

/// The fields of a serialized key, and the terms by which keys are compared, first term first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order {
    pub fields: Vec<Field>,
    pub terms: Vec<Term>,
}

/// More fields than this are not described; the rest of the key counts as one.
pub const MAX_FIELDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub field: usize,
    pub reading: Reading,
    pub descending: bool,
    /// The part of a string to read, if not all of it.
    pub columns: Option<Columns>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Numbers as Java compares them, and strings by their unsigned bytes.
    Natural,
    /// The field's unsigned bytes as they were serialized, with any length before them.
    Raw,
    /// A string with its ASCII letters in lower case.
    CaseFolded,
    /// A string as the decimal number that it starts with.
    Decimal,
}

/// A span of a delimited string, as in `sort -k`. Positions count from 1; an end of 0 is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    pub separator: u8,
    pub first: usize,
    pub first_byte: usize,
    pub last: usize,
    pub last_byte: usize,
}

impl Term {
    pub fn natural(field: usize) -> Self {
        Self { field, reading: Reading::Natural, descending: false, columns: None }
    }
}

impl Order {
    /// Reads the form that Java's `KeyOrder.encode` writes: the number of fields, each field's
    /// kind, and eight numbers for each term.
    pub fn decode(numbers: &[i32]) -> Result<Self> {
        let numbers: Vec<usize> = numbers.iter().map(|&number| number.max(0) as usize).collect();
        Self::parse(&numbers).ok_or(Error::Malformed("key order"))
    }

    fn parse(numbers: &[usize]) -> Option<Self> {
        const READINGS: [Reading; 4] =
            [Reading::Natural, Reading::Raw, Reading::CaseFolded, Reading::Decimal];
        let (&count, rest) = numbers.split_first().filter(|(count, _)| **count <= MAX_FIELDS)?;
        let (kinds, terms) = rest.split_at_checked(count)?;
        let fields = kinds.iter().map(|&kind| Field::ALL.get(kind).copied());
        let terms = terms.chunks(8).map(|term| {
            let [field, reading, descending, separator, first, first_byte, last, last_byte] =
                term.try_into().ok()?;
            let columns =
                Columns { separator: separator as u8, first, first_byte, last, last_byte };
            (field < count).then_some(Term {
                field,
                reading: *READINGS.get(reading)?,
                descending: descending != 0,
                columns: (first > 0).then_some(columns),
            })
        });
        Some(Self { fields: fields.collect::<Option<_>>()?, terms: terms.collect::<Option<_>>()? })
    }
}
