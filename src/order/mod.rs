//! Key order. One description, an [`Order`], serves built-in and guessed keys, sort and merge.

mod field;
mod normalize;
pub mod sort_key;

pub use field::Field;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};

/// The fields of a serialized key, and the terms by which keys are compared, first term first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub fields: Vec<Field>,
    pub terms: Vec<Term>,
}

/// More fields than this are not described; the rest of the key counts as one.
pub const MAX_FIELDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub field: usize,
    pub reading: Reading,
    pub descending: bool,
    /// The part of a string to read, if not all of it.
    pub columns: Option<Columns>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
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

/// A span of a delimited string, as in `sort -k`. Positions count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Columns {
    pub separator: u8,
    pub first: usize,
    pub first_byte: usize,
    /// Without it, the span goes on to the end of the string.
    pub last: Option<usize>,
    /// Without it, the span takes all of the last column.
    pub last_byte: Option<usize>,
}

impl Term {
    pub fn natural(field: usize) -> Self {
        Self { field, reading: Reading::Natural, descending: false, columns: None }
    }
}

/// What the host knows of the job's order.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct OrderSpec {
    /// If not, only the job's comparator knows it, and `order` has the likely fields, with terms
    /// where there is a hint.
    pub known: bool,
    pub order: Order,
}

impl Order {
    /// Makes an order from the host safe to apply.
    pub fn validated(mut self) -> Result<Self> {
        if self.fields.len() > MAX_FIELDS {
            self.fields.truncate(MAX_FIELDS);
            self.fields[MAX_FIELDS - 1] = Field::Rest;
        }
        let valid = self.terms.iter().all(|term| term.field < self.fields.len());
        valid.then_some(self).ok_or(Error::Malformed("key order"))
    }
}
