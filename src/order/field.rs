//! The kinds of field that keys are serialized from.

use serde::{Deserialize, Serialize};

use crate::record::Padded;
use crate::record::vint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Field {
    Byte,
    Short,
    Int,
    Long,
    VLong,
    Float,
    Double,
    /// A vint length and that many bytes.
    Text,
    /// A 2-byte length and that many bytes.
    Utf,
    /// A 4-byte length and that many bytes.
    Bytes,
    /// Everything up to the end of the key.
    Rest,
}

impl Field {
    pub fn is_string(self) -> bool {
        matches!(self, Self::Text | Self::Utf | Self::Bytes | Self::Rest)
    }

    /// The length of this field at the start of `key`. Never past its end, as layouts are guessed.
    #[inline(always)]
    pub fn len(self, key: Padded) -> usize {
        let len = match self {
            Self::Byte => 1,
            Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
            Self::VLong => vint::len((key.head() >> 120) as u8),
            Self::Text => vint::read(key.get()).map_or(0, |(n, len)| len + n as u32 as usize),
            Self::Utf => 2 + (key.head() >> 112) as usize,
            Self::Bytes => 4 + (key.head() >> 96) as usize,
            Self::Rest => key.len(),
        };
        len.min(key.len())
    }

    /// A string field without its length.
    #[inline(always)]
    pub fn content(self, field: Padded<'_>) -> Padded<'_> {
        field.skip(match self {
            Self::Text => field.get().first().map_or(0, |&first| vint::len(first)),
            Self::Utf => 2,
            Self::Bytes => 4,
            _ => 0,
        })
    }

    /// A number that orders numeric fields as Java does.
    #[inline(always)]
    pub fn rank(self, field: Padded) -> i64 {
        let word = (field.head() >> 64) as i64;
        match self {
            Self::Byte => word >> 56,
            Self::Short => word >> 48,
            Self::Int => word >> 32,
            Self::VLong => vint::read(field.get()).unwrap_or_default().0,
            Self::Float if f32::from_bits((word >> 32) as u32).is_nan() => i32::MAX.into(),
            Self::Float => (word >> 32) ^ (word >> 63 & i64::from(i32::MAX)),
            Self::Double if f64::from_bits(word as u64).is_nan() => i64::MAX,
            Self::Double => word ^ (word >> 63 & i64::MAX),
            _ => word,
        }
    }
}
