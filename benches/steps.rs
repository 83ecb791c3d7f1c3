//! The rate of single steps, with no JVM and no disk, for tuning. `scripts/bench` times whole tasks.

use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use spillway::base::Result;
use spillway::buffer::{Buffer, BufferRun};
use spillway::merge;
use spillway::order::{Field, Order, Term};
use spillway::record::{Batch, BoxedRun, Frame, Incoming};

const RECORDS: u64 = 200_000;
const PARTITIONS: u32 = 16;
const RUNS: u64 = 8;
const CAPACITY: usize = 32 << 20;

struct Records(Vec<Frame>, Vec<u8>);

impl Incoming for Records {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn copy_frames(&self, out: &mut [Frame]) -> Result<()> {
        out.copy_from_slice(&self.0);
        Ok(())
    }

    fn copy_bytes(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self.1[offset..][..out.len()]);
        Ok(())
    }
}

fn batch(run: u64, key: fn(u64) -> Vec<u8>) -> Batch {
    let mut records = Records(Vec::new(), Vec::new());
    for at in run * RECORDS..(run + 1) * RECORDS {
        let key = key(at.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_mul(at | 1));
        let (partition, key_end) =
            (crc32fast::hash(&key) % PARTITIONS, (records.1.len() + key.len()) as u32);
        records.1.extend(key.into_iter().chain(at.to_be_bytes()));
        records.0.push(Frame { partition, key_end, end: key_end + 8 });
    }
    let mut batch = Batch::new(records.1.len());
    batch.load(&records, PARTITIONS).unwrap();
    batch
}

fn steps(criterion: &mut Criterion, name: &str, field: Field, key: fn(u64) -> Vec<u8>) {
    let order = Arc::new(Order { fields: vec![field], terms: vec![Term::natural(0)] });
    let fill_and_sort = |buffer: &mut Buffer, batch: &Batch| {
        buffer.open(false);
        buffer.add(batch, &mut (0..batch.count()));
        buffer.sort(&order);
    };
    let mut buffers: Vec<_> = (0..RUNS)
        .map(|_| Buffer::new(CAPACITY, PARTITIONS, None, Arc::default()).unwrap())
        .collect();
    (0..).zip(&mut buffers).for_each(|(run, buffer)| fill_and_sort(buffer, &batch(run, key)));

    let mut group = criterion.benchmark_group(name);
    let first = batch(0, key);
    group.throughput(Throughput::Elements(RECORDS));
    group.bench_function("fill and sort", |b| b.iter(|| fill_and_sort(&mut buffers[0], &first)));
    group.throughput(Throughput::Elements(RUNS * RECORDS)).sample_size(20);
    group.bench_function("gather and merge", |b| {
        let mut out = vec![0; 256 << 10];
        b.iter(|| {
            let runs = buffers.iter().map(|buffer| Box::new(BufferRun::new(buffer)) as BoxedRun);
            let mut merged = merge::by_order(runs.collect(), &order);
            while merged.next_partition().unwrap().is_some() {
                while merged.read(&mut out).unwrap() > 0 {}
            }
        });
    });
}

fn all(criterion: &mut Criterion) {
    steps(criterion, "longs", Field::Long, |random| random.to_be_bytes().to_vec());
    steps(criterion, "urls", Field::Rest, |random| {
        format!("https://host{}.example.com/catalogue/item/{random}", random % 7).into_bytes()
    });
    steps(criterion, "words", Field::Rest, |random| {
        format!("{:x}", (random >> 46) >> (random % 16)).into_bytes()
    });
}

criterion_group!(benches, all);
criterion_main!(benches);
