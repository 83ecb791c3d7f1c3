//! Each sort against the standard library's stable one, over a matrix of patterns and sizes.

use std::sync::Arc;

use super::{Entry, Sorter, radix};
use crate::order::sort_key::{Kind, SortKeys};
use crate::order::{Field, Order, Term};
use crate::record::{self, MAX_HEADER, PADDING, Padded};

/// On both sides of each size at which the radix sort changes its method.
const SIZES: [usize; 10] = [0, 1, 2, 8, 9, 127, 128, 129, 1000, 6000];

fn mix(number: u64) -> u64 {
    let mixed = (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// The number at a position, among so many.
type Pattern = fn(u64, u64) -> u64;

const PATTERNS: [(&str, Pattern); 11] = [
    ("random", |at, _| mix(at)),
    ("ascending", |at, _| at),
    ("descending", |at, count| count - at),
    ("all equal", |_, _| 7),
    ("few values", |at, _| mix(mix(at) >> 62)),
    ("saw", |at, _| at % 37),
    ("organ pipe", |at, count| at.min(count - at)),
    ("sorted but for the last", |at, count| (at + 1) % count),
    ("one far outlier", |at, _| if at == 1 { u64::MAX } else { mix(at) >> 54 }),
    ("powers of two", |at, _| 1 << (mix(at) >> 58)),
    ("both ends", |at, _| (mix(at) as i64 >> 58) as u64),
];

fn for_each_input(mut test: impl FnMut(&str, Vec<u64>)) {
    for (name, pattern) in PATTERNS {
        for size in SIZES.map(|size| size as u64) {
            test(&format!("{name}, {size}"), (0..size).map(|at| pattern(at, size)).collect());
        }
    }
}

fn offsets(entries: &[Entry]) -> Vec<u32> {
    entries.iter().map(|entry| entry.offset).collect()
}

#[test]
fn the_radix_sort_is_a_stable_sort_by_prefix() {
    for_each_input(|input, numbers| {
        let mut entries: Vec<_> = numbers
            .into_iter()
            .zip(0..)
            .map(|(prefix, offset)| Entry { prefix, offset, len: 0 })
            .collect();
        let (mut expected, mut spare) = (entries.clone(), entries.clone());
        expected.sort_by_key(|entry| entry.prefix);
        radix::sort(&mut entries, &mut spare);
        assert!(offsets(&entries) == offsets(&expected), "{input}");
    });
}

/// Makes a key of a number.
type Spelling = fn(u64) -> Vec<u8>;

const SPELLINGS: [(&str, Spelling); 6] = [
    ("its bytes", |number| number.to_be_bytes().to_vec()),
    ("its digits", |number| number.to_string().into_bytes()),
    ("so many zeros", |number| vec![0; (number % 24) as usize]),
    ("after a shared start", |number| format!("http://www.example.org/{number}").into_bytes()),
    ("some without that start", |number| {
        let start = ["a", "http:/", "https://"].get((number % 101).wrapping_sub(1) as usize);
        format!("{}{}", start.unwrap_or(&"http://"), number % 1000).into_bytes()
    }),
    // One key leaves the others at each prefix, so that ties outlast the refills.
    ("a comb", |number| {
        [&vec![b'a'; 7 * (number % 22) as usize][..], &[(number % 3) as u8]].concat()
    }),
];

fn orders() -> [Order; 4] {
    let descending = |field| Term { descending: true, ..Term::natural(field) };
    [
        Order::bytewise(),
        Order { fields: vec![Field::Long], terms: vec![descending(0)] },
        Order {
            fields: vec![Field::Int, Field::Short],
            terms: vec![Term::natural(0), descending(1)],
        },
        Order {
            fields: vec![Field::Byte, Field::Rest],
            terms: vec![descending(1), Term::natural(0)],
        },
    ]
}

#[test]
fn the_sorter_is_a_stable_sort_by_each_kind_of_sort_key() {
    for_each_input(|input, numbers| {
        for (spelling, spell) in SPELLINGS.into_iter().filter(|_| numbers.len() <= 1000) {
            let (arena, entries) = records(numbers.iter().map(|&number| spell(number)));
            for order in orders().map(Arc::new) {
                let mut expected = entries.clone();
                expected.sort_by_cached_key(|entry| order.normalized(entry.key(&arena).get()));
                let sorted = match order.sort_keys() {
                    Kind::Number(keys) => sorted(&entries, &arena, keys),
                    Kind::Verbatim(keys) => sorted(&entries, &arena, keys),
                    Kind::Normalized(keys) => sorted(&entries, &arena, keys),
                };
                assert!(offsets(&sorted) == offsets(&expected), "{input}, {spelling}, {order:?}");
            }
        }
    });
}

fn records(keys: impl Iterator<Item = Vec<u8>>) -> (Vec<u8>, Vec<Entry>) {
    let (mut arena, mut entries, mut end) = (Vec::new(), Vec::new(), 0);
    for key in keys {
        arena.resize(end + MAX_HEADER + key.len() + PADDING, 0);
        let len =
            record::write(&mut arena[end..], Padded::new(&key, key.len()), Padded::new(&[], 0));
        entries.push(Entry { prefix: 0, offset: end as u32, len: len as u32 });
        end += len;
    }
    (arena, entries)
}

fn sorted(entries: &[Entry], arena: &[u8], keys: impl SortKeys) -> Vec<Entry> {
    let (mut entries, mut spare) = (entries.to_vec(), entries.to_vec());
    let mut sorter = Sorter::new(arena, keys, entries.iter().map(|entry| entry.key(arena)));
    for entry in &mut entries {
        entry.prefix = sorter.first_prefix(entry.key(arena));
    }
    sorter.sort(&mut entries, &mut spare);
    entries
}
