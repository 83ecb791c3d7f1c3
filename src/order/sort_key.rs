//! An [`Order`] as sort and merge use it: each key stands for a string of bytes, its sort key.

use std::sync::Arc;

use super::{Field, Order, Reading, Term};
use crate::record::{PADDING, Padded};

pub trait SortKeys: Send + 'static {
    /// Whether the first 8 bytes of a sort key are all of it.
    const FIXED: bool = false;

    /// Does what is needed before [`Self::view`].
    #[inline(always)]
    fn prepare(&self, _key: Padded, _scratch: &mut Scratch) {}

    /// The sort key of the key that `scratch` was last prepared for.
    fn view<'a>(&self, key: Padded<'a>, scratch: &'a Scratch) -> Padded<'a>;

    #[inline(always)]
    fn of<'a>(&self, key: Padded<'a>, scratch: &'a mut Scratch) -> Padded<'a> {
        self.prepare(key, scratch);
        self.view(key, scratch)
    }
}

#[derive(Default)]
pub struct Scratch {
    word: [u8; 16],
    bytes: Vec<u8>,
}

/// The kinds of sort key, fastest first. Loops are compiled once for each.
pub enum Kind {
    Number(Number),
    Verbatim(Verbatim),
    Normalized(Normalized),
}

impl Order {
    pub fn sort_keys(self: &Arc<Self>) -> Kind {
        let (&[field], &[Term { reading: Reading::Natural, columns: None, descending, .. }]) =
            (&self.fields[..], &self.terms[..])
        else {
            return Kind::Normalized(Normalized(self.clone()));
        };
        match (field.is_string(), descending) {
            (false, _) => {
                Kind::Number(Number { field, flip: if descending { i64::MAX } else { i64::MIN } })
            }
            (true, false) => Kind::Verbatim(Verbatim(field)),
            (true, true) => Kind::Normalized(Normalized(self.clone())),
        }
    }
}

pub struct Number {
    field: Field,
    flip: i64,
}

impl SortKeys for Number {
    const FIXED: bool = true;

    #[inline(always)]
    fn prepare(&self, key: Padded, scratch: &mut Scratch) {
        scratch.word[..8].copy_from_slice(&(self.field.rank(key) ^ self.flip).to_be_bytes());
    }

    #[inline(always)]
    fn view<'a>(&self, _key: Padded<'a>, scratch: &'a Scratch) -> Padded<'a> {
        Padded::new(&scratch.word, 8)
    }
}

/// The key is its own sort key, after its length.
pub struct Verbatim(Field);

impl SortKeys for Verbatim {
    #[inline(always)]
    fn view<'a>(&self, key: Padded<'a>, _scratch: &'a Scratch) -> Padded<'a> {
        self.0.content(key)
    }
}

pub struct Normalized(Arc<Order>);

impl SortKeys for Normalized {
    #[inline(always)]
    fn prepare(&self, key: Padded, scratch: &mut Scratch) {
        self.0.normalize(key, &mut scratch.bytes);
        scratch.bytes.extend_from_slice(&[0; PADDING]);
    }

    #[inline(always)]
    fn view<'a>(&self, _key: Padded<'a>, scratch: &'a Scratch) -> Padded<'a> {
        Padded::new(&scratch.bytes, scratch.bytes.len() - PADDING)
    }
}

/// The number of leading bytes that two sort keys share.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let len = a.len().min(b.len());
    if a[..len] == b[..len] { len } else { a.iter().zip(b).take_while(|(a, b)| a == b).count() }
}
