//! Rows of values, and the ways in which frameworks and people serialize them.

use std::cmp::Ordering;

use crate::record::vint;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Datum {
    Null,
    Integer(i64),
    Real(f64),
    Word(String),
}

use Datum::*;

pub type Row = Vec<Datum>;
pub type Format = fn(&Row, &mut Vec<u8>);

/// A seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u64) -> i64 {
        (self.next() % bound) as i64
    }

    /// A column is a letter for the kind of value, and `?` if one in 20 is null.
    pub fn datum(&mut self, column: &str) -> Datum {
        if column.ends_with('?') && self.below(20) == 0 {
            return Null;
        }
        match &column[..1] {
            "f" => Integer(self.below(30)),
            "i" => Integer(self.below(100_000) + 2),
            "s" => Integer(self.below(4000) - 2000),
            "t" => Integer(1_700_000_000_000 + self.below(1_000_000_000)),
            "r" => Real((self.below(4000) - 2000) as f64 / 7.0),
            "u" => Word(format!("user{}", self.below(2000))),
            "c" => Word(["DE", "FR", "JP", "US"][self.below(4) as usize].into()),
            "w" => {
                let mut letters = Random(self.below(300) as u64);
                Word(
                    (0..=letters.below(20))
                        .map(|_| (b'a' + letters.below(26) as u8) as char)
                        .collect(),
                )
            }
            other => panic!("no column {other}"),
        }
    }
}

/// `by` lists columns from 1, negated to descend.
pub fn compare(a: &Row, b: &Row, by: &[i32]) -> Ordering {
    by.iter().fold(Ordering::Equal, |order, &term| {
        let column = term.unsigned_abs() as usize - 1;
        let verdict = a[column].partial_cmp(&b[column]).unwrap();
        order.then(if term < 0 { verdict.reverse() } else { verdict })
    })
}

fn varint(mut bits: u64, out: &mut Vec<u8>) {
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
}

fn zigzag(number: i64, out: &mut Vec<u8>) {
    varint((number << 1 ^ number >> 63) as u64, out);
}

fn vlong(number: i64, out: &mut Vec<u8>) {
    let mut bytes = [0; vint::MAX_LEN];
    let len = vint::write(&mut bytes, number);
    out.extend(&bytes[..len]);
}

/// A length of `header` bytes, and the word.
fn counted(header: usize, word: &str, out: &mut Vec<u8>) {
    out.extend(&word.len().to_be_bytes()[8 - header..]);
    out.extend(word.as_bytes());
}

/// For rows without nulls, as is the next.
pub fn writable(row: &Row, out: &mut Vec<u8>) {
    for datum in row {
        match datum {
            Null => {}
            Integer(number) if *number > i32::MAX.into() => out.extend(number.to_be_bytes()),
            Integer(number) => out.extend((*number as i32).to_be_bytes()),
            Real(number) => out.extend(number.to_be_bytes()),
            Word(word) => counted(1, word, out),
        }
    }
}

pub fn avro(row: &Row, out: &mut Vec<u8>) {
    for datum in row {
        match datum {
            Null => {}
            Integer(number) => zigzag(*number, out),
            Real(number) => out.extend(number.to_le_bytes()),
            Word(word) => {
                zigzag(word.len() as i64, out);
                out.extend(word.as_bytes());
            }
        }
    }
}

pub fn avro_unions(row: &Row, out: &mut Vec<u8>) {
    for datum in row {
        zigzag((*datum != Null).into(), out);
        avro(&vec![datum.clone()], out);
    }
}

pub fn flagged_writable(row: &Row, out: &mut Vec<u8>) {
    for datum in row {
        out.push((*datum == Null).into());
        writable(&vec![datum.clone()], out);
    }
}

/// A count, and a type's number before each value.
pub fn cascading(row: &Row, out: &mut Vec<u8>) {
    vlong(row.len() as i64, out);
    for datum in row {
        match datum {
            Null => out.push(0),
            Word(word) => {
                out.push(1);
                counted(4, word, out);
            }
            Real(number) => out.extend([&[3][..], &number.to_be_bytes()].concat()),
            Integer(number) => {
                out.push(5);
                vlong(*number, out);
            }
        }
    }
}

/// Each value in an envelope that gives its length.
pub fn crunch(row: &Row, out: &mut Vec<u8>) {
    out.push(row.len() as u8);
    for datum in row {
        let mut bytes = Vec::new();
        writable(&vec![datum.clone()], &mut bytes);
        out.extend([7, bytes.len() as u8]);
        out.extend(bytes);
    }
}

/// Integers take the narrowest of several tagged widths.
pub fn pig(row: &Row, out: &mut Vec<u8>) {
    out.extend([0, 36 + row.len() as u8]);
    for datum in row {
        match datum {
            Null => out.push(27),
            Word(word) => {
                out.push(15);
                counted(2, word, out);
            }
            Real(number) => out.extend([&[10][..], &number.to_be_bytes()].concat()),
            Integer(number) => {
                let fits = |&(_, width): &(u8, usize)| matches!(number >> (8 * width - 1), 0 | -1);
                let (tag, width) =
                    [(31, 1), (32, 2), (33, 4), (8, 8)].into_iter().find(fits).unwrap();
                out.push(tag);
                out.extend(&number.to_be_bytes()[8 - width..]);
            }
        }
    }
    out.push(0);
}

/// The message's length, and numbered fields, of which the null ones are left out.
pub fn protobuf(row: &Row, out: &mut Vec<u8>) {
    let mut message = Vec::new();
    for (datum, number) in row.iter().zip(1u8..) {
        match datum {
            Null => {}
            Integer(value) => {
                message.push(number << 3);
                varint(*value as u64, &mut message);
            }
            Real(value) => message.extend([&[number << 3 | 1][..], &value.to_le_bytes()].concat()),
            Word(word) => {
                message.push(number << 3 | 2);
                counted(1, word, &mut message);
            }
        }
    }
    out.extend((message.len() as u32).to_be_bytes());
    out.extend(message);
}

/// A class's description, the numbers, and then the strings.
pub fn java_serialization(row: &Row, out: &mut Vec<u8>) {
    out.extend(
        b"\x73\x72\x00\x1acom.example.reports.KeyRow\x91\x3a\x00\x07\xc4\x5e\x02\x11\x02\x00\x03",
    );
    out.extend(b"J\x00\x04timeL\x00\x04namet\x00\x12Ljava/lang/String;\x78\x70");
    writable(
        &row.iter().filter(|datum| matches!(datum, Integer(_) | Real(_))).cloned().collect(),
        out,
    );
    for datum in row {
        match datum {
            Null => out.push(0x70),
            Word(word) => {
                out.push(0x74);
                counted(2, word, out);
            }
            _ => {}
        }
    }
}

pub fn delimited_text(row: &Row, out: &mut Vec<u8>) {
    let columns = row.iter().map(|datum| match datum {
        Null => String::new(),
        Integer(number) => number.to_string(),
        Real(number) => format!("{number:.3}"),
        Word(word) => word.clone(),
    });
    counted(1, &columns.collect::<Vec<_>>().join("|"), out);
}
