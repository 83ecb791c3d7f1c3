//! Seeded records in a matrix of patterns and sizes.

use std::cmp::Ordering;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use spillway::combine::series::{MARK, MARK_HEADER};
use spillway::record::Shape;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub partition: u32,
    pub key: Vec<u8>,
    pub value: Vec<u8>,
}

pub fn parse(mut bytes: &[u8], partition: u32) -> Vec<Record> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        if bytes[0] == MARK {
            bytes = &bytes[MARK_HEADER + usize::from(bytes[MARK_HEADER - 1])..];
        }
        let shape = Shape::read(bytes).unwrap();
        let (key, value) = (shape.key(bytes).get().to_vec(), shape.value(bytes).get().to_vec());
        records.push(Record { partition, key, value });
        bytes = &bytes[shape.end..];
    }
    records
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Random,
    Skewed,
    Ascending,
    Descending,
    OrganPipe,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub seed: u64,
    pub count: u64,
    pub distinct: u64,
    pub pattern: Pattern,
    pub partitions: u32,
    /// Of the bytes that all keys start with.
    pub shared: usize,
    /// Of a value; one in a thousand is a thousand times as long.
    pub longest: u64,
}

pub fn inputs() -> impl Strategy<Value = Input> {
    use Pattern::*;
    let (counts, distinct) =
        (select(vec![0, 1, 300, 20_000, 90_000]), select(vec![1, 40, 5_000, 1 << 40]));
    let patterns = select(vec![Random, Random, Skewed, Ascending, Descending, OrganPipe]);
    let sizes =
        (select(vec![1, 3, 700]), select(vec![0, 0, 6, 40, 150]), select(vec![0, 9, 9, 200]));
    (any::<u64>(), counts, distinct, patterns, sizes).prop_map(
        |(seed, count, distinct, pattern, (partitions, shared, longest))| Input {
            seed,
            count,
            distinct,
            pattern,
            partitions,
            shared,
            longest,
        },
    )
}

pub fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 31).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (number ^ number >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 1
}

impl Input {
    pub fn records(&self, key: impl Fn(u64) -> Vec<u8>) -> Vec<Record> {
        let record = |at: u64| {
            let random = mix(self.seed ^ mix(at));
            let id = match self.pattern {
                Pattern::Random => random % self.distinct,
                Pattern::Skewed => (random % self.distinct) >> (mix(random) % 16),
                Pattern::Ascending => at % self.distinct,
                Pattern::Descending => (self.count - at) % self.distinct,
                Pattern::OrganPipe => at.min(self.count - at) % self.distinct,
            };
            let scale = if random % 1000 == 7 { 1000 } else { 1 };
            let value = at
                .to_le_bytes()
                .into_iter()
                .cycle()
                .take((mix(random) % (self.longest * scale + 1)) as usize);
            Record {
                partition: (mix(id) % u64::from(self.partitions)) as u32,
                key: key(id),
                value: value.collect(),
            }
        };
        (0..self.count).map(record).collect()
    }

    /// A `BytesWritable` of few distinct bytes, zeros among them, so that prefixes tie.
    pub fn bytes_key(&self, id: u64) -> Vec<u8> {
        let digits = (0..id.checked_ilog(3).map_or(0, |top| top + 1)).rev();
        let mut content = vec![b'p'; self.shared];
        content.extend(digits.map(|place| [0, 1, 0xff][(id / 3u64.pow(place) % 3) as usize]));
        [&(content.len() as u32).to_be_bytes(), &content[..]].concat()
    }
}

pub fn by_content(a: &[u8], b: &[u8]) -> Ordering {
    a[4..].cmp(&b[4..])
}
