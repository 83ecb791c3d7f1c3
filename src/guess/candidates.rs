//! The terms that are worth trying on a layout.

use super::evidence::Trial;
use super::search::LONGEST_GAP;
use super::variants::variants;
use crate::order::{Columns, Field, Reading, Term, Value};
use crate::record::Padded;

/// What people join the parts of a string with.
const SEPARATORS: &[u8] = b"\t,:|#;_ -/\x01";
const MOST_COLUMNS: usize = 6;

/// What a gap may hold at any offset. Widest first: a sample seldom needs a number's last bytes.
const NUMBERS: [Field; 14] = {
    use Field::*;
    [
        Long,
        Double,
        Fixed { len: 8 },
        Int,
        Float,
        Fixed { len: 4 },
        LittleDouble,
        LittleFloat,
        LittleLong,
        LittleInt,
        Short,
        Fixed { len: 2 },
        Byte,
        Fixed { len: 1 },
    ]
};

/// Numbers are looked for around so many bytes of a gap that vary, which bounds the time.
const MOST_VARYING_BYTES: usize = 64;

/// The rest of a key may start with a count or a length of up to this size, which is not compared.
const LONGEST_HEADER: usize = 4;

/// A field longer than this is taken for data that the key only carries, unless verdicts need it.
pub const LONG_FIELD: usize = 64;

/// One field of a layout, and its bytes in each key.
pub struct Slot<'a> {
    pub field: &'a Field,
    pub keys: Vec<Padded<'a>>,
}

impl<'a> Slot<'a> {
    pub fn all(layout: &'a [Field], mut rests: Vec<Padded<'a>>) -> Vec<Self> {
        let cut = |field: &'a Field| {
            let keys = rests.iter_mut().map(|rest| {
                let bytes = rest.first(field.len(*rest));
                *rest = rest.skip(bytes.len());
                bytes
            });
            Self { field, keys: keys.collect() }
        };
        layout.iter().map(cut).collect()
    }

    /// The offsets at which keys that reach so far differ, within the length that all of them have.
    fn varying_offsets(&self) -> (Vec<usize>, usize) {
        let present: Vec<_> =
            self.keys.iter().map(|key| key.get()).filter(|key| !key.is_empty()).collect();
        let len = present.iter().map(|key| key.len()).min().unwrap_or(0).min(LONGEST_GAP);
        let varying = (0..len).filter(|&at| present.iter().any(|key| key[at] != present[0][at]));
        (varying.take(MOST_VARYING_BYTES).collect(), len)
    }

    /// The single columns that a string has in every key.
    fn columns(&self) -> impl Iterator<Item = Columns> {
        SEPARATORS.iter().flat_map(|&separator| {
            let count = self.keys.iter().try_fold(MOST_COLUMNS, |fewest, &key| {
                let (Value::String(text), _) = self.field.read(key) else { return None };
                let count = text.get().split(|&byte| byte == separator).take(fewest).count();
                (count > 1).then_some(count)
            });
            (0..count.unwrap_or(0) as u32).map(move |column| Columns::single(separator, column))
        })
    }
}

/// A term on all of a slot, or on a number within it.
pub struct Candidate {
    pub slot: usize,
    pub offset: usize,
    pub field: Field,
    pub term: Term,
}

impl Candidate {
    pub fn place(&self) -> (usize, usize) {
        (self.slot, self.offset)
    }

    pub fn trial<'a>(&'a self, slots: &'a [Slot]) -> Trial<'a> {
        Trial {
            field: &self.field,
            term: self.term,
            keys: &slots[self.slot].keys,
            offset: self.offset,
        }
    }

    /// Whether the two take some of the same bytes for different fields.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let ends_before =
            |a: &Self, b: &Self| a.field.width().is_some_and(|width| a.offset + width <= b.offset);
        let is_same_string = self.offset == other.offset
            && self.field == other.field
            && self.field.width().is_none();
        self.slot == other.slot
            && !is_same_string
            && !ends_before(self, other)
            && !ends_before(other, self)
    }
}

/// Plainest first, since the first of equally good terms is taken.
pub fn candidates(slots: &[Slot]) -> Vec<Candidate> {
    let (mut plain, mut unusual) = (Vec::new(), Vec::new());
    for (number, slot) in slots.iter().enumerate() {
        let candidate = |offset, field: &Field, reading, columns| Candidate {
            slot: number,
            offset,
            field: field.clone(),
            term: Term { reading, columns, ..Term::natural(number) },
        };
        if matches!(slot.field, Field::Fixed { .. } | Field::Rest) {
            let (varying, len) = slot.varying_offsets();
            for field in &NUMBERS {
                let width = field.width().unwrap_or(0);
                let offsets = (0..(len + 1).saturating_sub(width)).filter(|&offset| {
                    varying.iter().any(|at| (offset..offset + width).contains(at))
                });
                plain
                    .extend(offsets.map(|offset| candidate(offset, field, Reading::Natural, None)));
            }
            if *slot.field == Field::Rest {
                let offsets = 0..=LONGEST_HEADER.min(len);
                let rests =
                    offsets.map(|offset| candidate(offset, slot.field, Reading::Natural, None));
                // Numbers go first if the rest has one length, or is too long to be all compared.
                let is_even =
                    slot.keys.iter().all(|key| key.len() == len || key.len() > LONG_FIELD);
                let at = if is_even {
                    plain.len()
                } else {
                    plain.partition_point(|it| it.slot < number)
                };
                plain.splice(at..at, rests);
            }
        } else {
            plain.extend(
                variants(slot.field)
                    .iter()
                    .map(|field| candidate(0, field, Reading::Natural, None)),
            );
            unusual.push(candidate(0, slot.field, Reading::Raw, None));
        }
        if slot.field.is_string() || matches!(slot.field, Field::Choice(_)) {
            for reading in [Reading::CaseFolded, Reading::Decimal, Reading::Signed] {
                unusual.push(candidate(0, slot.field, reading, None));
            }
            for columns in slot.columns() {
                for reading in [Reading::Natural, Reading::CaseFolded, Reading::Decimal] {
                    unusual.push(candidate(0, slot.field, reading, Some(columns)));
                }
            }
        }
    }
    plain.append(&mut unusual);
    plain
}
