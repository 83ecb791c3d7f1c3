//! Rewrites a key as bytes whose plain order is the key's order.
//!
//! What a term makes of one value is never a prefix of what it makes of another, so terms can be
//! joined, and inverted to descend.

use super::{Field, Order, Reading, Term, Value};
use crate::record::Padded;

/// Strings are copied this many bytes at a time, so that most take no branch on their length.
const WORD: usize = size_of::<u128>();

/// The first byte of a number that has no digits. Longer ones lie above, and negative ones below.
const ZERO: u8 = 0x80;

impl Order {
    /// For single keys, where speed does not matter.
    pub fn normalized(&self, key: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        self.normalize(Padded::new(key, key.len()), &mut out);
        out
    }

    /// Replaces the contents of `out` with the normalized key.
    #[inline]
    pub fn normalize(&self, key: Padded, out: &mut Vec<u8>) {
        out.clear();
        // Terms mostly follow the fields, and then each field is read once.
        let (mut next_field, mut rest) = (0, key);
        for term in &self.terms {
            if term.field < next_field {
                (next_field, rest) = (0, key);
            }
            for unused in &self.fields[next_field..term.field] {
                rest = rest.skip(unused.len(rest));
            }
            rest = rest.skip(term.push(&self.fields[term.field], rest, out));
            next_field = term.field + 1;
        }
    }
}

impl Term {
    /// Appends this term of the field that starts `key`, and returns the field's length.
    #[inline(always)]
    pub fn push(&self, field: &Field, key: Padded, out: &mut Vec<u8>) -> usize {
        let flip = if self.descending { u8::MAX } else { 0 };
        let (mut field, mut key, mut tag_len) = (field, key, 0);
        if let Field::Choice(choice) = field {
            let Some(case) = choice.case(key) else {
                out.push(flip);
                return 0;
            };
            out.push(case.rank.saturating_add(1) ^ flip);
            (field, key, tag_len) = (&case.body, key.skip(1), 1);
        }
        let (value, len) = field.read(key);
        match value {
            _ if self.reading == Reading::Raw => push_escaped(key.first(len).get(), 0, flip, out),
            Value::Number(number) => push_number(number ^ i64::from(flip as i8), out),
            Value::Fixed(bytes) => push_fixed(bytes, len, flip, out),
            Value::String(text) => {
                let text = self.columns.as_ref().map_or(text, |columns| columns.select(text));
                match self.reading {
                    Reading::Natural | Reading::Raw => push_string(text, flip, out),
                    Reading::Signed => push_escaped(text.get(), 0x80, flip, out),
                    Reading::CaseFolded => push_case_folded(text, flip, out),
                    Reading::Decimal => push_decimal(text, flip, out),
                }
            }
        }
        tag_len + len
    }
}

/// Small numbers take few bytes, which leaves more of a sort prefix to the next term.
#[inline(always)]
fn push_number(number: i64, out: &mut Vec<u8>) {
    let sign = number >> 63;
    let len = 8 - (number ^ sign).leading_zeros() / 8;
    let first = (ZERO + len as u8) ^ sign as u8;
    let digits = number.wrapping_shl(64 - 8 * len) as u64;
    push_word(u128::from(first) << 120 | u128::from(digits) << 56, 1 + len as usize, out);
}

/// Appends the first `len` bytes of a big-endian word.
#[inline(always)]
fn push_word(word: u128, len: usize, out: &mut Vec<u8>) {
    let end = out.len() + len;
    out.extend_from_slice(&word.to_be_bytes());
    out.truncate(end);
}

#[inline(always)]
fn in_every_byte(byte: u8) -> u128 {
    u128::from_ne_bytes([byte; WORD])
}

#[inline]
fn push_fixed(bytes: Padded, len: usize, flip: u8, out: &mut Vec<u8>) {
    for at in (0..len).step_by(WORD) {
        push_word(bytes.skip(at).head() ^ in_every_byte(flip), WORD.min(len - at), out);
    }
}

/// As [`push_escaped`], and faster while there is nothing to escape.
#[inline(always)]
fn push_string(mut text: Padded, flip: u8, out: &mut Vec<u8>) {
    loop {
        let word = text.head();
        // The zeros past the end are masked. In this byte order a borrow only runs towards them.
        let bytes = word.swap_bytes();
        let below_two = bytes.wrapping_sub(in_every_byte(2)) & !bytes & in_every_byte(0x80);
        if (below_two.trailing_zeros() as usize / 8) < text.len().min(WORD) {
            return push_escaped(text.get(), 0, flip, out);
        }
        push_word(word ^ in_every_byte(flip), WORD.min(text.len() + 1), out);
        if text.len() < WORD {
            return;
        }
        text = text.skip(WORD);
    }
}

/// A zero ends the string, so its own zeros and ones are escaped. `bias` applies before that.
#[inline(never)]
fn push_escaped(text: &[u8], bias: u8, flip: u8, out: &mut Vec<u8>) {
    for byte in text.iter().map(|byte| byte ^ bias) {
        if byte <= 1 { out.extend([1 ^ flip, (byte + 1) ^ flip]) } else { out.push(byte ^ flip) }
    }
    out.push(flip);
}

#[inline(never)]
fn push_case_folded(text: Padded, flip: u8, out: &mut Vec<u8>) {
    let start = out.len();
    push_string(text, 0, out);
    out[start..].iter_mut().for_each(|byte| *byte = byte.to_ascii_lowercase() ^ flip);
}

/// As [`push_any_decimal`], and faster for a short string of digits.
#[inline(never)]
fn push_decimal(text: Padded, flip: u8, out: &mut Vec<u8>) {
    let word = text.head();
    let values = word.swap_bytes() ^ in_every_byte(b'0');
    let not_digits = (values.wrapping_add(in_every_byte(0x80 - 10)) | values) & in_every_byte(0x80);
    let len = not_digits.trailing_zeros() as usize / 8;
    // The word also has to hold the number of digits and the zero that ends them.
    if len != text.len() || len + 2 > WORD || values as u8 == 0 {
        return push_any_decimal(text.get(), flip, out);
    }
    let counted = u128::from(ZERO + len as u8) << 120 | word >> 8;
    push_word(counted ^ in_every_byte(flip), len + 2, out);
}

/// The number of whole digits, and then all digits that count.
fn push_any_decimal(text: &[u8], flip: u8, out: &mut Vec<u8>) {
    fn digits(text: &[u8]) -> (&[u8], &[u8]) {
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
    }
    let magnitude = text.strip_prefix(b"-");
    let (whole, rest) = digits(magnitude.unwrap_or(text));
    let whole = &whole[whole.iter().take_while(|&&digit| digit == b'0').count()..];
    let fraction = rest.strip_prefix(b".").map_or(&[][..], |rest| digits(rest).0);
    let fraction = &fraction[..fraction.iter().rposition(|&d| d != b'0').map_or(0, |at| at + 1)];

    let is_negative = magnitude.is_some() && whole.len() + fraction.len() > 0;
    let flip = if is_negative { !flip } else { flip };
    out.push(ZERO.saturating_add(whole.len().try_into().unwrap_or(u8::MAX)) ^ flip);
    out.extend(whole.iter().map(|digit| digit ^ flip));
    out.extend(fraction.iter().map(|digit| digit ^ flip));
    out.push(flip);
}
