//! Key order. One description, an [`Order`], serves built-in and guessed keys, sort and merge.

mod choice;
mod columns;
mod field;
mod normalize;
pub mod sort_key;
#[cfg(test)]
mod tests;

pub use choice::{Case, Choice};
pub use columns::Columns;
pub use field::{Field, Value};

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};

/// The fields of a serialized key, and the terms by which keys are compared, first term first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub fields: Vec<Field>,
    pub terms: Vec<Term>,
}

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
    /// A string by its signed bytes, as `ByteBuffer` compares them.
    Signed,
    /// A string with its ASCII letters in lower case.
    CaseFolded,
    /// A string as the decimal number that it starts with.
    Decimal,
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
    /// If not, only the job's comparator knows it, and `order` is a hint: with terms the first
    /// guess, and without them some fields that the keys are likely to hold.
    pub known: bool,
    pub order: Order,
}

impl Order {
    /// The order of whole keys as unsigned bytes.
    pub fn bytewise() -> Self {
        Self { fields: vec![Field::Rest], terms: vec![Term::natural(0)] }
    }

    /// Makes sure that an order from the host is safe to apply.
    pub fn validated(self) -> Result<Self> {
        let valid = self.terms.iter().all(|term| term.field < self.fields.len());
        valid.then_some(self).ok_or(Error::Malformed("key order"))
    }
}
