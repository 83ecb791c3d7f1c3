//! An [`Order`] as sort and merge use it: each key stands for a string of bytes, its sort key.

use std::sync::Arc;

use super::{Field, Order, Reading, Term, Value};
use crate::record::{PADDING, Padded, vint};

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
        let is_plain = |term: &Term| term.reading == Reading::Natural && term.columns.is_none();
        let quick = match (&self.fields[..], &self.terms[..]) {
            _ if !self.terms.iter().all(is_plain) => None,
            ([field], [term]) if field.is_string() => {
                Verbatim::of(field).filter(|_| !term.descending).map(Kind::Verbatim)
            }
            ([field, ..], [term @ Term { field: 0, .. }]) if field.is_number() => {
                let flip = if term.descending { i64::MAX } else { i64::MIN };
                Some(Kind::Number(Number { field: field.clone(), mask: !0, flip }))
            }
            _ => Number::packed(self).map(Kind::Number),
        };
        quick.unwrap_or_else(|| Kind::Normalized(Normalized(self.clone())))
    }
}

/// The sort key is the number that starts the key, with some bits cleared and others inverted.
pub struct Number {
    field: Field,
    mask: i64,
    flip: i64,
}

impl Number {
    /// Integers within the first 8 bytes that are compared in the order in which they are written,
    /// such as a pair of `int`s, are read as one number.
    fn packed(order: &Order) -> Option<Self> {
        let mut number = Self { field: Field::Long, mask: 0, flip: 0 };
        let (mut terms, mut start) = (order.terms.iter().peekable(), 0);
        for (index, field) in order.fields.iter().enumerate() {
            if terms.peek().is_none() {
                break;
            }
            let end = Some(start + 8 * field.width()?).filter(|&end| start < end && end <= 64)?;
            if let Some(term) = terms.next_if(|term| term.field == index) {
                let sign_bit = match field {
                    Field::Byte | Field::Short | Field::Int | Field::Long => 1 << (63 - start),
                    Field::Fixed { .. } => 0,
                    _ => return None,
                };
                let bits = (u64::MAX >> start & u64::MAX << (64 - end)) as i64;
                number.mask |= bits;
                number.flip |= if term.descending { bits ^ sign_bit } else { sign_bit };
            }
            start = end;
        }
        terms.next().is_none().then_some(number)
    }
}

impl SortKeys for Number {
    const FIXED: bool = true;

    #[inline(always)]
    fn prepare(&self, key: Padded, scratch: &mut Scratch) {
        if let (Value::Number(number), _) = self.field.read(key) {
            scratch.word[..8].copy_from_slice(&(number & self.mask ^ self.flip).to_be_bytes());
        }
    }

    #[inline(always)]
    fn view<'a>(&self, _key: Padded<'a>, scratch: &'a Scratch) -> Padded<'a> {
        Padded::new(&scratch.word, 8)
    }
}

/// The key is its own sort key, after its length.
pub enum Verbatim {
    AfterVint,
    After(usize),
}

impl Verbatim {
    fn of(field: &Field) -> Option<Self> {
        match field {
            Field::Text => Some(Self::AfterVint),
            Field::Utf => Some(Self::After(size_of::<u16>())),
            Field::Bytes => Some(Self::After(size_of::<u32>())),
            Field::Rest => Some(Self::After(0)),
            _ => None,
        }
    }
}

impl SortKeys for Verbatim {
    #[inline(always)]
    fn view<'a>(&self, key: Padded<'a>, _scratch: &'a Scratch) -> Padded<'a> {
        key.skip(match *self {
            Self::AfterVint => key.get().first().map_or(0, |&first| vint::len(first)),
            Self::After(header) => header,
        })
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
