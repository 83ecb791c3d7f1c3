//! A field whose first byte, its tag, says what follows: a union, a nullable or an optional field.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Field, Value};
use crate::record::Padded;

/// A key that has none of the tags here lacks the field, and comes before those that have it.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "Cases", into = "Cases")]
pub struct Choice(Arc<Table>);

#[derive(PartialEq, Eq)]
struct Table {
    cases: Vec<Case>,
    /// For each byte the index of its case, or an index past the last.
    by_tag: [u8; 256],
}

/// A choice as it is described.
#[derive(Deserialize, Serialize)]
struct Cases {
    cases: Vec<Case>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub tag: u8,
    /// Cases are ordered by this first. Those of one rank, such as an integer's several widths, are
    /// ordered by their bodies.
    pub rank: u8,
    pub body: Field,
}

impl From<Cases> for Choice {
    fn from(Cases { mut cases }: Cases) -> Self {
        cases.truncate(u8::MAX.into());
        let mut by_tag = [u8::MAX; 256];
        for (index, case) in cases.iter().enumerate() {
            by_tag[usize::from(case.tag)] = index as u8;
        }
        Self(Arc::new(Table { cases, by_tag }))
    }
}

impl From<Choice> for Cases {
    fn from(choice: Choice) -> Self {
        Self { cases: choice.cases().to_vec() }
    }
}

impl From<Vec<Case>> for Field {
    fn from(cases: Vec<Case>) -> Self {
        Self::Choice(Cases { cases }.into())
    }
}

impl Choice {
    pub fn cases(&self) -> &[Case] {
        &self.0.cases
    }

    /// The case whose tag starts `key`.
    #[inline(always)]
    pub fn case(&self, key: Padded) -> Option<&Case> {
        self.0.cases.get(usize::from(self.0.by_tag[usize::from(*key.get().first()?)]))
    }

    /// The body's value, and the length of tag and body.
    #[inline(never)]
    pub(super) fn read<'a>(&self, key: Padded<'a>) -> (Value<'a>, usize) {
        let Some(case) = self.case(key) else { return (Value::Number(0), 0) };
        let (value, len) = case.body.read(key.skip(1));
        (value, 1 + len)
    }
}

impl fmt::Debug for Choice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cases = self.cases().iter().map(|case| (case.tag, (case.rank, &case.body)));
        out.debug_map().entries(cases).finish()
    }
}
