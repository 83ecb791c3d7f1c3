//! The kinds of field that keys are serialized from.

use serde::{Deserialize, Serialize};

use super::Choice;
use crate::record::{Padded, vint};

/// Numbers are big-endian unless their name says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Field {
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    LittleInt,
    LittleLong,
    LittleFloat,
    LittleDouble,
    /// Hadoop's variable-length integer.
    VLong,
    /// Seven bits to a byte, lowest first, as Protocol Buffers write them.
    Varint,
    /// A varint whose lowest bit is the sign, as Avro and Thrift write them.
    Zigzag,
    /// A number that takes no bytes, because the tag before it says all.
    Constant {
        value: i64,
    },
    /// A `VLong` length and that many bytes.
    Text,
    /// A 1-byte length and that many bytes.
    Tiny,
    /// A 2-byte length and that many bytes.
    Utf,
    /// A 4-byte length and that many bytes.
    Bytes,
    /// A `Varint` length and that many bytes.
    VarintText,
    /// A `Zigzag` length and that many bytes.
    ZigzagText,
    /// Everything up to the end of the key.
    Rest,
    /// So many unsigned bytes.
    Fixed {
        len: u16,
    },
    Choice(Choice),
}

/// What a field holds.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// Ordered as Java orders the field's numbers.
    Number(i64),
    /// Without the length before it.
    String(Padded<'a>),
    /// Bytes that are as many in every key.
    Fixed(Padded<'a>),
}

impl Field {
    /// The body of a case that has none, such as a null.
    pub const EMPTY: Self = Self::Constant { value: 0 };

    pub fn is_string(&self) -> bool {
        use Field::*;
        matches!(self, Text | Tiny | Utf | Bytes | VarintText | ZigzagText | Rest)
    }

    pub fn is_number(&self) -> bool {
        !self.is_string() && !matches!(self, Self::Fixed { .. } | Self::Choice(_))
    }

    /// The length of the field, if it is the same in every key.
    pub fn width(&self) -> Option<usize> {
        use Field::*;
        match self {
            Constant { .. } => Some(0),
            Byte => Some(1),
            Short => Some(2),
            Int | Float | LittleInt | LittleFloat => Some(4),
            Long | Double | LittleLong | LittleDouble => Some(8),
            Fixed { len } => Some(usize::from(*len)),
            _ => None,
        }
    }

    /// The length that this field claims at the start of `key`; see [`Self::read`].
    #[inline]
    pub fn len(&self, key: Padded) -> usize {
        self.read(key).1
    }

    /// The field at the start of `key`, and the length that it claims. Layouts are guessed, so that
    /// may be more than the key has. What is missing of a number counts as zeros.
    #[inline(always)]
    pub fn read<'a>(&self, key: Padded<'a>) -> (Value<'a>, usize) {
        let word = || (key.head() >> 64) as i64;
        let number = |number, len| (Value::Number(number), len);
        let string = |size: i64, header: usize| {
            let size = size as u32 as usize;
            (Value::String(key.skip(header).first(size)), header + size)
        };
        match self {
            Self::Byte => number(word() >> 56, 1),
            Self::Short => number(word() >> 48, 2),
            Self::Int => number(word() >> 32, 4),
            Self::Long => number(word(), 8),
            Self::Float => number(float_rank((word() >> 32) as i32), 4),
            Self::Double => number(double_rank(word()), 8),
            Self::LittleInt => number((word().swap_bytes() as i32).into(), 4),
            Self::LittleLong => number(word().swap_bytes(), 8),
            Self::LittleFloat => number(float_rank(word().swap_bytes() as i32), 4),
            Self::LittleDouble => number(double_rank(word().swap_bytes()), 8),
            Self::VLong => {
                let (value, len) = vlong(key);
                number(value, len)
            }
            Self::Varint => {
                let (bits, len) = varint(key);
                number(bits as i64, len)
            }
            Self::Zigzag => {
                let (bits, len) = varint(key);
                number(unzigzag(bits), len)
            }
            Self::Constant { value } => number(*value, 0),
            Self::Text => {
                let (size, header) = vlong(key);
                string(size, header)
            }
            Self::Tiny => string(word() >> 56 & 0xff, 1),
            Self::Utf => string(word() >> 48 & 0xffff, 2),
            Self::Bytes => string(word() >> 32, 4),
            Self::VarintText => {
                let (size, header) = varint(key);
                string(size as i64, header)
            }
            Self::ZigzagText => {
                let (size, header) = varint(key);
                string(unzigzag(size), header)
            }
            Self::Rest => (Value::String(key), key.len()),
            Self::Fixed { len } => (Value::Fixed(key.first(usize::from(*len))), usize::from(*len)),
            Self::Choice(choice) => choice.read(key),
        }
    }
}

/// As `Float.compare`: the negative zero is below the other, and all NaNs are equal and last.
#[inline(always)]
fn float_rank(bits: i32) -> i64 {
    let is_nan = f32::from_bits(bits as u32).is_nan();
    i64::from(if is_nan { i32::MAX } else { bits ^ (bits >> 31 & i32::MAX) })
}

#[inline(always)]
fn double_rank(bits: i64) -> i64 {
    if f64::from_bits(bits as u64).is_nan() { i64::MAX } else { bits ^ (bits >> 63 & i64::MAX) }
}

#[inline(always)]
fn vlong(key: Padded) -> (i64, usize) {
    vint::read(key.get()).unwrap_or((0, key.len() + 1))
}

/// Lengths vary from key to key, so up to 8 bytes are read without a branch.
#[inline(always)]
fn varint(key: Padded) -> (u64, usize) {
    const GOES_ON: u64 = 0x8080_8080_8080_8080;
    let bytes = key.head().swap_bytes();
    let word = bytes as u64;
    let stops = !word & GOES_ON;
    let bits = word & !GOES_ON & (stops ^ stops.wrapping_sub(1));
    // Close the gaps between pairs of bytes, then of 16-bit and of 32-bit halves.
    let bits = (bits & 0x7f00_7f00_7f00_7f00) >> 1 | bits & 0x007f_007f_007f_007f;
    let bits = (bits & 0x3fff_0000_3fff_0000) >> 2 | bits & 0x0000_3fff_0000_3fff;
    let bits = (bits & 0x0fff_ffff_0000_0000) >> 4 | bits & 0x0000_0000_0fff_ffff;
    if stops != 0 {
        return (bits, stops.trailing_zeros() as usize / 8 + 1);
    }
    let [ninth, tenth] = [64, 72].map(|shift| u64::from((bytes >> shift) as u8));
    let has_tenth = ninth >> 7;
    (bits | (ninth & 0x7f) << 56 | (tenth & has_tenth) << 63, 9 + has_tenth as usize)
}

#[inline(always)]
fn unzigzag(bits: u64) -> i64 {
    (bits >> 1) as i64 ^ -((bits & 1) as i64)
}
