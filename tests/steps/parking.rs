use std::sync::Arc;

use memmap2::MmapMut;
use proptest::prelude::*;
use proptest::sample::select;
use spillway::base::{KIB, MIB, Result};
use spillway::host::{Chunk, Heap};
use spillway::spill::{Compression, Home, Limits, Parking, SpillStore};

use crate::input::{Input, inputs, seeded};
use crate::support::{Task, records_of, run_of};

struct TestHeap {
    refuses: bool,
}

impl Heap for TestHeap {
    fn allocate(&self, size: usize) -> Result<Option<Box<dyn Chunk>>> {
        Ok((!self.refuses).then(|| Box::new(MmapMut::map_anon(size).unwrap()) as _))
    }
}

fn limits() -> impl Strategy<Value = Limits> {
    let bytes = || select(vec![0, 100 * KIB, 64 * MIB]);
    (bytes(), bytes()).prop_map(|(native, heap)| Limits { native, heap })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_spill_reads_back_wherever_it_is_put_and_moved(
        input in inputs(),
        (first, second) in (limits(), limits()),
        refuses: bool,
        encrypted: bool,
        compression in select(vec![Compression::None, Compression::Lz4, Compression::Zstd]),
    ) {
        let input = Input { count: input.count.min(10_000), ..input };
        let mut records = input.records(|id| input.bytes_key(id));
        records.sort_by_key(|record| record.partition);
        let task = Task::new();
        let writer = task.writer(input.partitions);
        let store = SpillStore::new(writer.clone(), task.clone(), compression, encrypted.then(|| vec![1; 16]));
        let parking = Parking::new(first, 20 * KIB, Arc::new(TestHeap { refuses }));
        let (spill, ()) = store.write(Home::Parked(&parking), 0, |sink| sink.copy_run(&mut *run_of(&records))).unwrap();
        let ample = |limits: Limits| limits.native > MIB || (limits.heap > MIB && !refuses);
        prop_assert!(!ample(first) || (spill.is_parked() && task.files() == 0));

        let opened_before = store.open(&spill, false).unwrap();
        parking.set_limits(second, &*task).unwrap();
        let held = parking.held();
        prop_assert!(held.native <= second.native && held.heap <= second.heap);
        prop_assert!(!(ample(first) && ample(second)) || task.files() == 0);
        prop_assert!(records_of(opened_before) == records);
        prop_assert!(records_of(store.open(&spill, true).unwrap()) == records);

        writer.crew.sweep();
        parking.trim();
        prop_assert_eq!((task.files(), parking.held()), (0, Limits::default()));
    }
}
