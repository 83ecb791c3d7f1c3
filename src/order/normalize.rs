//! Rewrites a key as bytes whose plain order is the key's order.

use super::{Columns, MAX_FIELDS, Order, Reading, Term};
use crate::record::Padded;

impl Order {
    /// Replaces the contents of `out` with the normalized key.
    #[inline]
    pub fn normalize(&self, key: Padded, out: &mut Vec<u8>) {
        out.clear();
        let mut bounds = [0u32; MAX_FIELDS + 1];
        let mut end = 0;
        for (field, bound) in self.fields.iter().zip(&mut bounds[1..]) {
            end += field.len(key.skip(end));
            *bound = end as u32;
        }
        for term in &self.terms {
            let (start, end) = (bounds[term.field] as usize, bounds[term.field + 1] as usize);
            self.push_term(term, key.skip(start).first(end - start), out);
        }
    }

    /// No term's bytes are a prefix of another value's, so terms can be joined and inverted.
    #[inline]
    fn push_term(&self, term: &Term, bytes: Padded, out: &mut Vec<u8>) {
        let field = self.fields[term.field];
        if !field.is_string() && term.reading != Reading::Raw {
            return push_number(field.rank(bytes) ^ -i64::from(term.descending), out);
        }
        let start = out.len();
        let content = field.content(bytes).get();
        let content = term.columns.map_or(content, |columns| columns.select(content));
        match term.reading {
            Reading::Natural => push_string(content, out),
            Reading::Raw => push_string(bytes.get(), out),
            Reading::CaseFolded => {
                push_string(content, out);
                out[start..].make_ascii_lowercase();
            }
            Reading::Decimal => push_decimal(content, out),
        }
        if term.descending {
            invert(&mut out[start..]);
        }
    }
}

/// Small numbers take few bytes, which leaves more of a sort prefix to the next term.
#[inline]
fn push_number(number: i64, out: &mut Vec<u8>) {
    let sign = number >> 63;
    let len = 8 - (number ^ sign).leading_zeros() / 8;
    let mut bytes = [(0x80 + len as u8) ^ sign as u8; 9];
    bytes[1..].copy_from_slice(&number.wrapping_shl(64 - 8 * len).to_be_bytes());
    let end = out.len() + 1 + len as usize;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

/// A zero ends the string, so its own zeros and ones are escaped.
#[inline]
fn push_string(string: &[u8], out: &mut Vec<u8>) {
    if string.iter().fold(false, |found, &byte| found | (byte <= 1)) {
        for &byte in string {
            if byte <= 1 { out.extend([1, byte + 1]) } else { out.push(byte) }
        }
    } else {
        out.extend_from_slice(string);
    }
    out.push(0);
}

fn push_decimal(text: &[u8], out: &mut Vec<u8>) {
    fn digits(text: &[u8]) -> (&[u8], &[u8]) {
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
    }
    let magnitude = text.strip_prefix(b"-");
    let (whole, rest) = digits(magnitude.unwrap_or(text));
    let whole = &whole[whole.iter().take_while(|&&digit| digit == b'0').count()..];
    let fraction = rest.strip_prefix(b".").map_or(&[][..], |rest| digits(rest).0);
    let fraction = &fraction[..fraction.iter().rposition(|&d| d != b'0').map_or(0, |at| at + 1)];

    let start = out.len();
    out.push(0x80 + whole.len().min(0x7f) as u8);
    out.extend_from_slice(whole);
    out.extend_from_slice(fraction);
    out.push(0);
    if magnitude.is_some() && whole.len() + fraction.len() > 0 {
        invert(&mut out[start..]);
    }
}

#[inline]
fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}

impl Columns {
    /// Empty if the string has too few columns.
    fn select(self, text: &[u8]) -> &[u8] {
        let column_end = |start: usize| {
            let len = text[start..].iter().position(|&byte| byte == self.separator);
            len.map_or(text.len(), |len| start + len)
        };
        let column_start = |column: usize| {
            (1..column)
                .try_fold(0, |start, _| Some(column_end(start) + 1).filter(|&at| at <= text.len()))
        };
        let Some(start) = column_start(self.first) else { return &[] };
        let last_start = self
            .last
            .and_then(|last| if last == self.first { Some(start) } else { column_start(last) });
        let end = last_start.map_or(text.len(), |at| match self.last_byte {
            None => column_end(at),
            Some(bytes) => text.len().min(at.saturating_add(bytes)),
        });
        text.get(start + self.first_byte.saturating_sub(1)..end).unwrap_or_default()
    }
}
