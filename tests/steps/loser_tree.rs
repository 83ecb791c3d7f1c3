use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use spillway::merge;
use spillway::order::{Field, Order, Term};

use crate::input::{Input, Record, by_content, inputs, seeded};
use crate::support::{records_of, run_of};

fn order(field: Field, descending: bool) -> Arc<Order> {
    Arc::new(Order { fields: vec![field], terms: vec![Term { descending, ..Term::natural(0) }] })
}

/// Cuts the records into runs, sorts each, and merges them.
fn merged(
    records: &[Record],
    runs: usize,
    order: &Arc<Order>,
    sort: impl Fn(&mut [Record]),
) -> Vec<Record> {
    let runs = records.chunks(records.len().div_ceil(runs).max(1)).map(|records| {
        let mut records = records.to_vec();
        sort(&mut records);
        run_of(&records)
    });
    records_of(merge::by_order(runs.collect(), order))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_merge_is_a_stable_sort_for_each_kind_of_key(
        input in inputs(),
        runs in select(vec![1, 2, 3, 17, 200]),
        number: bool,
        descending: bool,
    ) {
        let input = Input { count: input.count.min(20_000), ..input };
        let mut records =
            input.records(|id| if number { id.to_be_bytes().to_vec() } else { input.bytes_key(id) });
        let sort = |records: &mut [Record]| records.sort_by(|a, b| {
            let keys = if number { a.key.cmp(&b.key) } else { by_content(&a.key, &b.key) };
            a.partition.cmp(&b.partition).then(if descending { keys.reverse() } else { keys })
        });
        let order = order(if number { Field::Long } else { Field::Bytes }, descending);
        let actual = merged(&records, runs, &order, sort);
        sort(&mut records);
        prop_assert!(actual == records);
    }

    #[test]
    fn unsorted_runs_lose_no_record(input in inputs()) {
        let input = Input { count: input.count.min(20_000), ..input };
        let mut records = input.records(|id| input.bytes_key(id));
        let by_partition = |records: &mut [Record]| records.sort_by_key(|record| record.partition);
        let mut actual = merged(&records, 5, &order(Field::Bytes, false), by_partition);
        for all in [&mut actual, &mut records] {
            all.sort_by(|a, b| (a.partition, &a.key, &a.value).cmp(&(b.partition, &b.key, &b.value)));
        }
        prop_assert!(actual == records);
    }
}
