//! `StockRunsTest` holds the ledger against stock itself. These pin its rules one by one.

use proptest::prelude::*;
use proptest::sample::select;
use spillway::base::Error;
use spillway::map::{Ledger, Placement, Stock};

use crate::input::{mix, seeded};

const BUFFER: u64 = 1 << 20;

fn stock(percent: u64) -> Stock {
    Stock {
        buffer: BUFFER,
        soft_limit: BUFFER * percent / 100,
        min_spills_for_combine: 3,
        max_spills: None,
    }
}

/// The lengths of the first runs of records that take 10 + 16 bytes, as shares of the buffer.
fn shares(percent: u64) -> Vec<u64> {
    let (mut ledger, mut runs) = (Ledger::new(stock(percent)), vec![0]);
    while runs.len() <= 4 {
        if ledger.enter(6, 4).unwrap() == Placement::NewRun {
            runs.push(0);
        }
        *runs.last_mut().unwrap() += 26;
    }
    runs[..4].iter().map(|bytes| (bytes * 100 + BUFFER / 2) / BUFFER).collect()
}

#[test]
fn runs_end_at_the_soft_limit() {
    assert_eq!(shares(80), [80; 4]);
    assert_eq!(shares(100), [100; 4]);
}

#[test]
fn under_a_low_limit_a_run_grows_until_its_half_of_the_free_room_is_full_of_metadata() {
    assert_eq!(shares(30), [30, 57, 35, 53]);
}

#[test]
fn a_record_is_spilled_alone_from_the_size_at_which_stock_does_so() {
    assert_eq!(Ledger::new(stock(80)).enter(0, BUFFER - 49).unwrap(), Placement::SameRun);
    let mut ledger = Ledger::new(stock(80));
    ledger.enter(1, 1).unwrap();
    assert!(!ledger.has_spilled());
    assert_eq!(ledger.enter(0, BUFFER - 48).unwrap(), Placement::Alone);
    assert_eq!(ledger.runs(), 2);
}

#[test]
fn the_spill_limit_counts_the_last_run_too() {
    let mut ledger = Ledger::new(Stock { max_spills: Some(1), ..stock(80) });
    ledger.enter(0, BUFFER * 9 / 10).unwrap();
    assert!(matches!(ledger.enter(0, 1), Err(Error::TooManySpills { limit: 1, spills: 2 })));
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn entering_a_batch_at_once_changes_nothing(
        seed: u64,
        percent in select(vec![10, 30, 50, 80, 100]),
        longest in select(vec![1, 30, 2000]),
    ) {
        let (mut singly, mut at_once) = (Ledger::new(stock(percent)), Ledger::new(stock(percent)));
        let mut shortcuts = 0;
        for batch in 0..3000 {
            let sizes = (0..20).map(|at| mix(seed ^ (batch * 20 + at)) % longest);
            let placements: Vec<_> = sizes.clone().map(|size| singly.enter(size, 3).unwrap()).collect();
            if at_once.try_enter_all(20, sizes.clone().sum::<u64>() + 60) {
                prop_assert_eq!(placements, [Placement::SameRun; 20]);
                shortcuts += 1;
            } else {
                prop_assert!(sizes.map(|size| at_once.enter(size, 3).unwrap()).eq(placements));
            }
        }
        prop_assert!(shortcuts > 1500);
    }
}
