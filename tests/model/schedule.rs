//! A seeded simulation of the schedule. One thread plays both of a task's: it takes steps for each,
//! and finishes them in a random order.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use proptest::prelude::*;
use proptest::sample::select;
use spillway::fold::{Fold, Op, Type};
use spillway::map::{Combining, Ledger, MapSpec, Placement, Thread};
use spillway::order::Field;

use crate::host::{TestHost, batches, spec};
use crate::input::{Input, Record, by_content, inputs, mix, seeded};
use crate::{assert_same, order, sorted, unknown};

/// One more would find no batch free.
const BATCHES_AHEAD: usize = 3;

/// The number of records in each of stock's runs.
fn stock_runs(spec: &MapSpec, records: &[Record]) -> Vec<usize> {
    let (mut ledger, mut runs) = (Ledger::new(spec.stock), vec![0]);
    for record in records {
        if ledger.enter(record.key.len() as u64, record.value.len() as u64).unwrap()
            != Placement::SameRun
        {
            runs.push(0);
        }
        *runs.last_mut().unwrap() += 1;
    }
    runs
}

fn simulate(host: &Arc<TestHost>, spec: &MapSpec, records: &[Record], seed: u64) {
    let (collector, stock_spills) = (host.collector(spec), stock_runs(spec, records).len() > 1);
    let all = batches(records, spec.batch_bytes);
    let (mut waiting, mut ahead) = (all.iter(), 0);
    let mut under_way = [None, None];
    for turn in 0.. {
        let at = (mix(seed ^ mix(turn)) >> 20) as usize % 8;
        // Some seeds give the mapper most turns, and others the background thread.
        let at = usize::from(at as u64 <= seed % 7);
        let thread = [Thread::Mapper, Thread::Background][at];
        if let Some(step) = under_way[at].take() {
            let calls = host.calls.load(Relaxed);
            collector.run(step).unwrap();
            let called = host.calls.load(Relaxed) > calls;
            assert!(!called || thread == Thread::Mapper || stock_spills, "rule of the thread");
            continue;
        }
        if collector.has_taken_all() {
            ahead = 0;
        }
        if thread == Thread::Mapper && ahead < BATCHES_AHEAD {
            match waiting.next() {
                Some(batch) => assert!(collector.offer(batch).unwrap().is_none()),
                None if under_way[1].is_none() => break,
                None => {}
            }
            ahead += 1;
        }
        under_way[at] = collector.next_step(thread).unwrap();
        if under_way.iter().all(Option::is_none) && !collector.has_taken_all() {
            under_way[1 - at] =
                collector.next_step([Thread::Background, Thread::Mapper][at]).unwrap();
            assert!(under_way[1 - at].is_some(), "records wait, and neither thread has work");
        }
    }
    collector.finish().unwrap();
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_interleaving_keeps_the_records_their_order_and_stocks_runs(
        input in inputs(),
        guessed: bool,
        combiner in 0..3,
        heap_chunks in select(vec![0, 7, usize::MAX]),
        soft_limit in select(vec![300 << 10, 800 << 10, 1 << 20]),
    ) {
        let input = Input { partitions: 1, longest: input.longest.min(9), ..input };
        let records = input.records(|id| input.bytes_key(id));
        let order = if guessed { unknown() } else { order(Field::Bytes, false) };
        let mut spec = spec(1, order);
        spec.stock.soft_limit = soft_limit;
        spec.stock.min_spills_for_combine = u64::MAX;
        let keep_first = Fold { op: Op::First, kind: Type::Opaque, start: 0 };
        spec.combiner = [
            Combining::None,
            Combining::Fold { fold: keep_first },
            Combining::Callback { prefold: None },
        ][combiner as usize];
        let host = TestHost::new(by_content);
        host.chunks_left.store(heap_chunks, Relaxed);
        simulate(&host, &spec, &records, input.seed);

        let mut expected = sorted(&records, by_content);
        match spec.combiner {
            Combining::Fold { .. } => expected.dedup_by(|next, kept| next.key == kept.key),
            Combining::Callback { .. } if !records.is_empty() => {
                assert_eq!(*host.combined.lock().unwrap(), stock_runs(&spec, &records));
            }
            _ => {}
        }
        assert_same(&host.output(&spec), &expected);
    }
}
