//! The collector against a naive model: a stable sort of all the records.

mod host;
mod input;
mod schedule;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use host::{Comparator, TestHost, spec};
use input::{Input, Pattern, Record, by_content, inputs, mix, seeded};
use proptest::prelude::*;
use spillway::base::Error;
use spillway::codec::Codec;
use spillway::fold::{Fold, Op, Type};
use spillway::map::Combining;
use spillway::order::{Field, Order, OrderSpec, Term};

fn long(bytes: &[u8]) -> i64 {
    i64::from_be_bytes(bytes[..8].try_into().unwrap())
}

fn order(field: Field, descending: bool) -> OrderSpec {
    let terms = vec![Term { descending, ..Term::natural(0) }];
    OrderSpec { known: true, order: Order { fields: vec![field], terms } }
}

fn unknown() -> OrderSpec {
    OrderSpec { known: false, order: Order::default() }
}

fn sorted(records: &[Record], compare: Comparator) -> Vec<Record> {
    let mut sorted = records.to_vec();
    sorted.sort_by(|a, b| a.partition.cmp(&b.partition).then_with(|| compare(&a.key, &b.key)));
    sorted
}

#[track_caller]
fn assert_same(actual: &[Record], expected: &[Record]) {
    assert_eq!(actual.iter().zip(expected).find(|(actual, expected)| actual != expected), None);
    assert_eq!(actual.len(), expected.len());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn byte_keys_come_out_sorted_and_in_emit_order(input in inputs(), descending: bool, zstd: bool) {
        let compare: Comparator = if descending { |a, b| by_content(b, a) } else { by_content };
        let records = input.records(|id| input.bytes_key(id));
        let mut spec = spec(input.partitions, order(Field::Bytes, descending));
        spec.codec = if zstd { Codec::Zstd { level: 1 } } else { Codec::None };
        assert_same(&TestHost::new(compare).run(spec, &records).unwrap(), &sorted(&records, compare));
    }

    #[test]
    fn numbers_are_signed_and_survive_a_combiner_callback(input in inputs(), callback: bool) {
        let compare: Comparator = |a, b| long(a).cmp(&long(b));
        let records = input.records(|id| (id as i64 - 20).wrapping_mul(1 << (input.shared % 64)).to_be_bytes().to_vec());
        let mut spec = spec(input.partitions, order(Field::Long, false));
        spec.combiner = if callback { Combining::Callback { prefold: None } } else { Combining::None };
        assert_same(&TestHost::new(compare).run(spec, &records).unwrap(), &sorted(&records, compare));
    }

    #[test]
    fn exact_folds_leave_one_record_for_each_key(input in inputs(), sum: bool) {
        let mut records = input.records(|id| input.bytes_key(id));
        let mut spec = spec(input.partitions, order(Field::Bytes, false));
        let (op, kind) = if sum { (Op::Sum, Type::Long) } else { (Op::First, Type::Opaque) };
        spec.combiner = Combining::Fold { fold: Fold { op, kind, start: 0 } };
        for (at, record) in records.iter_mut().enumerate().filter(|_| sum) {
            record.value = (mix(at as u64) as i64 >> 24).to_be_bytes().to_vec();
        }
        let mut expected = sorted(&records, by_content);
        expected.dedup_by(|next, kept| {
            if sum && next.key == kept.key {
                kept.value = (long(&kept.value) + long(&next.value)).to_be_bytes().to_vec();
            }
            next.key == kept.key
        });
        assert_same(&TestHost::new(by_content).run(spec, &records).unwrap(), &expected);
    }

    #[test]
    fn an_order_that_no_guess_matches_comes_from_the_host(input in inputs()) {
        let compare: Comparator = |a, b| a.iter().rev().cmp(b.iter().rev());
        let records = input.records(|id| input.bytes_key(id));
        let output = TestHost::new(compare).run(spec(input.partitions, unknown()), &records);
        assert_same(&output.unwrap(), &sorted(&records, compare));
    }
}

fn many(count: u64) -> Input {
    Input {
        seed: 1,
        count,
        distinct: 1 << 40,
        pattern: Pattern::Random,
        partitions: 2,
        shared: 0,
        longest: 0,
    }
}

#[test]
fn a_composite_order_is_learned_without_sorting_in_the_host() {
    let compare: Comparator = |a, b| {
        long(&b[8..]).cmp(&long(&a[8..])).then(b[16..].cmp(&a[16..])).then(long(a).cmp(&long(b)))
    };
    let key = |id: u64| {
        [&id.to_be_bytes(), &(id as i64 % 3000 - 9).to_be_bytes(), &[id as u8 >> 6][..]].concat()
    };
    let records = many(100_000).records(key);
    let host = TestHost::new(compare);
    assert_same(&host.run(spec(2, unknown()), &records).unwrap(), &sorted(&records, compare));
    assert_eq!(host.sorts.load(Relaxed), 0);
}

#[test]
fn a_guess_that_is_wrong_only_between_spills_is_caught_in_the_merge() {
    // Early keys are positive and late ones negative, so each buffer fits a signed order.
    let compare: Comparator = |a, b| a.cmp(b);
    let mut records = many(60_000).records(|id| id.to_be_bytes().to_vec());
    records[30_000..].iter_mut().for_each(|record| record.key[0] = 0x80);
    records[29_999].value = vec![0; 2 << 20];
    let host = TestHost::new(compare);
    assert_same(&host.run(spec(2, unknown()), &records).unwrap(), &sorted(&records, compare));
    assert_eq!(host.sorts.load(Relaxed), 0, "every buffer passed its own check");
    assert_eq!(host.outputs.load(Relaxed), 2, "the check of the merge fired");
    assert!(host.merges.load(Relaxed) > 0);
}

#[test]
fn keys_that_are_prefixes_of_each_other_or_huge_are_sorted() {
    let key =
        |id: u64| vec![b'a'; if id.is_multiple_of(500) { 700_000 } else { 0 } + id as usize % 3000];
    let records = many(3000).records(key);
    let output = TestHost::new(by_content).run(spec(2, order(Field::Rest, false)), &records);
    assert_same(&output.unwrap(), &sorted(&records, |a, b| a.cmp(b)));
}

#[test]
fn output_that_fits_the_buffers_is_never_spilled() {
    let host = TestHost::new(by_content);
    let records = many(15_000).records(|id| id.to_be_bytes().to_vec());
    assert_eq!(host.run(spec(2, order(Field::Long, false)), &records).unwrap().len(), 15_000);
    assert_eq!(host.spills.load(Relaxed), 0);
}

#[test]
fn a_failure_leaves_no_file() {
    let (host, mut spec) = (TestHost::new(by_content), spec(2, order(Field::Long, false)));
    spec.stock.max_spills = Some(2);
    let outcome = host.run(spec, &many(200_000).records(|id| id.to_be_bytes().to_vec()));
    assert!(matches!(outcome, Err(Error::TooManySpills { limit: 2, spills: 3 })));
    assert!(host.spills.load(Relaxed) > 0);
    assert_eq!(host.files(), 0);
}

#[test]
fn a_panic_while_guessing_only_ends_the_guess() {
    static CALLED: AtomicBool = AtomicBool::new(false);
    let host = TestHost::new(|a, b| {
        assert!(CALLED.swap(true, Relaxed), "on purpose");
        a.cmp(b)
    });
    let records = many(20_000).records(|id| id.to_be_bytes().to_vec());
    assert_same(
        &host.run(spec(2, unknown()), &records).unwrap(),
        &sorted(&records, |a, b| a.cmp(b)),
    );
    assert!(host.sorts.load(Relaxed) > 0);
}

#[test]
fn a_panic_on_either_thread_becomes_an_error() {
    let records = many(200_000).records(|id| id.to_be_bytes().to_vec());
    let outcome = TestHost::new(|_, _| panic!("on purpose")).run(spec(2, unknown()), &records);
    assert!(matches!(outcome, Err(Error::Internal(message)) if message == "on purpose"));
}
