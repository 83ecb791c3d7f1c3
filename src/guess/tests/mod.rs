//! The learner is shown a sample, and its guess then has to sort many more keys.

mod formats;

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use formats::*;

use super::Checked;
use super::learner::Learner;
use crate::base::{Error, Result};
use crate::host::{Comparator, KeyMerge, THREW};
use crate::order::Order;
use crate::record::{Keys, MIN_READ, Run};

const SAMPLE: usize = 2048;
const KEYS: usize = 10_000;

/// What a sample may leave to be learnt from all keys.
const MOST_LESSONS: usize = 2;

struct Scripted<F>(F);

impl<F: Fn(&[u8], &[u8]) -> i32 + Send + Sync> Comparator for Scripted<F> {
    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>> {
        Ok((1..keys.count()).map(|at| self.0(keys.get(at - 1), keys.get(at))).collect())
    }

    fn sort(&self, _: &Keys) -> Result<Vec<i32>> {
        unreachable!("a sort may throw, and learning must not")
    }

    fn start_merge(&self, _: usize) -> Result<Box<dyn KeyMerge>> {
        unreachable!("a merge may throw, and learning must not")
    }
}

/// The guess that sorts all keys, if one is reached soon enough.
fn learn(
    mut keys: Vec<Vec<u8>>,
    compare: impl Fn(&[u8], &[u8]) -> Ordering + Send + Sync,
) -> Option<Order> {
    let comparator = Scripted(|a: &[u8], b: &[u8]| compare(a, b) as i32);
    let mut learner = Learner::default();
    let sample = Keys::from_iter(&keys[..SAMPLE.min(keys.len())]);
    let mut guess = learner.first_guess(&sample, &comparator).unwrap()?;
    for _ in 0..=MOST_LESSONS {
        keys.sort_by_cached_key(|key| guess.normalized(key));
        let sorted = Keys::from_iter(&keys);
        let signs = comparator.compare_neighbours(&sorted).unwrap();
        if signs.iter().all(|&sign| sign <= 0) {
            return Some(guess);
        }
        guess = learner.next_guess(&guess, &sorted, &signs)?;
    }
    None
}

/// Each job is some columns (see [`Random::datum`]) and the terms that order them.
fn assert_learnt(format: Format, jobs: &[(&str, &[i32])]) {
    let missed = jobs.iter().filter(|(columns, by)| {
        let mut random = Random(0);
        let (mut keys, mut rows) = (Vec::new(), HashMap::new());
        for _ in 0..KEYS {
            let row: Row = columns.split(' ').map(|column| random.datum(column)).collect();
            let mut key = Vec::new();
            format(&row, &mut key);
            keys.push(key.clone());
            rows.insert(key, row);
        }
        learn(keys, |a, b| compare(&rows[a], &rows[b], by)).is_none()
    });
    let missed: Vec<_> = missed.collect();
    assert!(missed.is_empty(), "{missed:?}");
}

const WITHOUT_NULLS: &[(&str, &[i32])] = &[
    ("u t", &[1, -2]),
    ("i s", &[1, 2]),
    ("f w t", &[1, 2, 3]),
    ("c w s r", &[1, -2, 3, -4]),
    ("w u", &[2, 1]),
    ("t w s", &[-3, 2]),
    ("s w r u f", &[5, 4, -3]),
    ("i i i", &[2]),
];

const WITH_NULLS: &[(&str, &[i32])] = &[
    ("f w? t", &[1, 2, 3]),
    ("u? s?", &[1, -2]),
    ("c? r? w?", &[-1, 2, 3]),
    ("s? w? f", &[3, 2, 1]),
];

#[test]
fn learns_fields_as_writables_write_them() {
    assert_learnt(writable, WITHOUT_NULLS);
    assert_learnt(flagged_writable, WITH_NULLS);
}

#[test]
fn learns_zigzag_varints_and_unions() {
    assert_learnt(avro, WITHOUT_NULLS);
    assert_learnt(avro_unions, WITH_NULLS);
}

#[test]
fn learns_values_behind_type_numbers() {
    assert_learnt(cascading, &[WITHOUT_NULLS, WITH_NULLS].concat());
}

#[test]
fn learns_values_within_envelopes() {
    assert_learnt(crunch, WITHOUT_NULLS);
}

#[test]
fn learns_integers_whose_tag_gives_their_width() {
    // Where a nullable integer is compared after later fields, its widths can be mistaken.
    assert_learnt(pig, &[WITHOUT_NULLS, &WITH_NULLS[..3]].concat());
}

#[test]
fn learns_numbered_fields_that_may_be_absent() {
    assert_learnt(protobuf, &[WITHOUT_NULLS, WITH_NULLS].concat());
}

#[test]
fn learns_fields_after_a_long_header() {
    assert_learnt(java_serialization, WITHOUT_NULLS);
    assert_learnt(java_serialization, &WITH_NULLS[..1]);
}

#[test]
fn learns_the_columns_of_a_string() {
    assert_learnt(delimited_text, WITHOUT_NULLS);
}

fn random_keys(count: usize, mut len: impl FnMut(&mut Random) -> i64) -> Vec<Vec<u8>> {
    let mut random = Random(1);
    (0..count).map(|_| (0..len(&mut random)).map(|_| random.next() as u8).collect()).collect()
}

#[test]
fn leaves_out_data_that_is_not_compared() {
    let guess = learn(random_keys(100, |_| 7000), |a, b| a[..4].cmp(&b[..4])).unwrap();
    assert!(guess.normalized(&[7; 7000]).len() < 32, "{guess:?}");
}

#[test]
fn leaves_out_a_short_field_that_the_comparator_was_seen_to_ignore() {
    let guess = learn(random_keys(KEYS, |_| 5), |a, b| b[0].cmp(&a[0])).unwrap();
    assert_eq!(guess.normalized(&[1, 2, 3, 4, 5]), guess.normalized(&[1, 9, 9, 9, 9]));
}

#[test]
fn finds_no_order_in_a_hash() {
    let hash =
        |key: &[u8]| key.iter().fold(0, |hash, &byte| Random(hash + u64::from(byte)).next() >> 1);
    for longest in [4, 40, 400] {
        let keys = random_keys(SAMPLE, |random| longest / 2 + random.below(longest as u64 / 2));
        assert_eq!(learn(keys, |a, b| hash(a).cmp(&hash(b))), None);
    }
}

/// A merge checks its last key against each run's next, so most of these signs are rightly positive.
#[test]
fn learns_from_one_failed_pair_among_keys_that_are_in_no_order() {
    let comparator = Scripted(|a: &[u8], b: &[u8]| (a[0] as i8).cmp(&(b[0] as i8)) as i32);
    let keys: Keys = (1..128).chain([0x80]).flat_map(|head| [[0], [head]]).collect();
    let signs = comparator.compare_neighbours(&keys).unwrap();
    let guess = Learner::default().next_guess(&Order::bytewise(), &keys, &signs).unwrap();
    assert!(guess.normalized(&[0x80]) < guess.normalized(&[0]), "{guess:?}");
}

#[test]
fn gives_up_on_a_comparator_that_throws() {
    let sample = Keys::from_iter(&random_keys(100, |_| 4));
    let comparator = Scripted(|_: &[u8], _: &[u8]| THREW);
    assert_eq!(Learner::default().first_guess(&sample, &comparator).unwrap(), None);
}

/// The records of one partition, read at once.
struct Records(Vec<u8>);

impl Run for Records {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        Ok((!self.0.is_empty()).then_some(0))
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let bytes = std::mem::take(&mut self.0);
        out[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

#[test]
fn a_merge_of_runs_that_order_ties_otherwise_fails_its_check() {
    let check = |keys: [u8; 3]| {
        let run = Records(keys.into_iter().flat_map(|key| [1, 0, key]).collect());
        let all_tie = Arc::new(Scripted(|_: &[u8], _: &[u8]| 0));
        let mut run = Checked::new(Box::new(run), all_tie).with_ties_by(Order::bytewise().into());
        run.next_partition()?;
        while run.read(&mut [0; MIN_READ])? > 0 {}
        run.next_partition()
    };
    assert!(matches!(check([1, 1, 2]), Ok(None)));
    assert!(matches!(check([1, 2, 1]), Err(Error::WrongGuess)));
}
