//! A host written in Rust, and the means to run a task on it.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use spillway::batch::{Frame, Incoming};
use spillway::collector::Collector;
use spillway::error::Result;
use spillway::host::{CombinerChannel, Host};
use spillway::order::Keys;
use spillway::plan::{Codec, Combiner, KeyOrder, Plan, Stock};
use spillway::record::{END_OF_SEGMENT, Shape};
use tempfile::TempDir;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub partition: u32,
    pub key: Vec<u8>,
    pub value: Vec<u8>,
}

pub type Comparator = fn(&[u8], &[u8]) -> Ordering;

/// The smallest budget, so that a few megabytes spill.
pub fn plan(partitions: u32, order: KeyOrder) -> Plan {
    Plan {
        partitions,
        budget: 1 << 20,
        container: None,
        batch_bytes: 16 << 10,
        order,
        combiner: Combiner::None,
        codec: Codec::None,
        cipher_key: None,
        file_mode: 0o640,
        stock: Stock {
            buffer: 1 << 20,
            soft_limit: 800 << 10,
            min_spills_for_combine: 3,
            max_spills: None,
        },
    }
}

type Queue = VecDeque<Vec<u8>>;

pub struct TestHost {
    folder: TempDir,
    compare: Comparator,
    /// Each source's keys, and the sources that are to be fed.
    merge: Mutex<(Vec<Queue>, VecDeque<usize>)>,
    pub spills: AtomicUsize,
    pub sorts: AtomicUsize,
}

impl TestHost {
    pub fn new(compare: Comparator) -> Arc<Self> {
        let (folder, (merge, spills, sorts)) = (TempDir::new().unwrap(), Default::default());
        Arc::new(Self { folder, compare, merge, spills, sorts })
    }

    /// Returns the records of the output, after checking its index and checksums.
    pub fn run(self: &Arc<Self>, plan: Plan, records: &[Record]) -> Result<Vec<Record>> {
        let collector = Collector::new(plan.clone(), self.clone())?;
        std::thread::scope(|scope| {
            scope.spawn(|| collector.work());
            in_batches(records, plan.batch_bytes, |batch| collector.collect(batch))?;
            collector.finish()
        })?;
        assert_eq!(self.files(), 2);
        let read = |name| std::fs::read(self.folder.path().join(name)).unwrap();
        let (data, index) = (read("file.out"), read("file.out.index"));
        let (entries, index_crc) = index.split_at(24 * plan.partitions as usize);
        assert_eq!(index_crc, u64::from(crc32fast::hash(entries)).to_be_bytes());
        let mut output = Vec::new();
        for (partition, entry) in entries.chunks(24).enumerate() {
            let number =
                |at: usize| u64::from_be_bytes(entry[at..at + 8].try_into().unwrap()) as usize;
            let (stored, crc) = data[number(0)..][..number(16)].split_at(number(16) - 4);
            assert_eq!(crc, crc32fast::hash(stored).to_be_bytes());
            let raw = match plan.codec {
                Codec::Zstd { .. } => zstd::decode_all(stored).unwrap(),
                _ => stored.to_vec(),
            };
            assert_eq!(raw.len(), number(8));
            output.extend(parse(raw.strip_suffix(&END_OF_SEGMENT).unwrap(), partition as u32));
        }
        Ok(output)
    }

    pub fn files(&self) -> usize {
        std::fs::read_dir(self.folder.path()).unwrap().count()
    }
}

fn parse(mut bytes: &[u8], partition: u32) -> Vec<Record> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let shape = Shape::read(bytes).unwrap();
        let (key, value) = (shape.key(bytes).get().to_vec(), shape.value(bytes).get().to_vec());
        records.push(Record { partition, key, value });
        bytes = &bytes[shape.end..];
    }
    records
}

#[derive(Default)]
struct TestBatch {
    frames: Vec<Frame>,
    bytes: Vec<u8>,
}

impl Incoming for TestBatch {
    fn count(&self) -> usize {
        self.frames.len()
    }

    fn copy_frames(&self, out: &mut [Frame]) -> Result<()> {
        out.copy_from_slice(&self.frames);
        Ok(())
    }

    fn copy_bytes(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self.bytes[offset..][..out.len()]);
        Ok(())
    }
}

fn in_batches(
    records: &[Record],
    size: usize,
    send: impl Fn(&dyn Incoming) -> Result<()>,
) -> Result<()> {
    let mut batch = TestBatch::default();
    for record in records {
        batch.bytes.extend(&record.key);
        let key_end = batch.bytes.len() as u32;
        batch.bytes.extend(&record.value);
        batch.frames.push(Frame {
            partition: record.partition,
            key_end,
            end: batch.bytes.len() as u32,
        });
        if batch.bytes.len() >= size || batch.frames.len() == 4096 {
            send(&std::mem::take(&mut batch))?;
        }
    }
    send(&batch)
}

impl Host for TestHost {
    fn check_interrupt(&self) -> Result<()> {
        Ok(())
    }

    fn progress(&self, _: u64, _: u64, _: f32) -> Result<()> {
        Ok(())
    }

    fn count(&self, _: u64, _: u64, _: u64) -> Result<()> {
        Ok(())
    }

    fn spill_path(&self, number: u32, _: u64) -> Result<PathBuf> {
        self.spills.fetch_add(1, Relaxed);
        Ok(self.folder.path().join(format!("spill{number}")))
    }

    fn spare_disk(&self) -> Result<u64> {
        // Room for a few uncompressed spills, so that a merge meets both kinds.
        Ok(100 << 20)
    }

    fn output_path(&self, _: u64) -> Result<PathBuf> {
        Ok(self.folder.path().join("file.out"))
    }

    /// Emits its input unchanged.
    fn combine(&self, channel: &dyn CombinerChannel) -> Result<()> {
        let (mut input, mut more) = (Vec::new(), true);
        while more {
            channel.pull(&mut |stretch| {
                more = !stretch.is_empty();
                input.extend_from_slice(stretch);
                Ok(())
            })?;
        }
        in_batches(&parse(&input, 0), 16 << 10, |batch| channel.push(batch))
    }

    fn compress(&self, raw: &[u8], _: bool, _: bool) -> Result<Vec<u8>> {
        Ok(raw.to_vec())
    }

    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>> {
        Ok((1..keys.count())
            .map(|at| (self.compare)(keys.get(at - 1), keys.get(at)) as i32)
            .collect())
    }

    fn sort(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.sorts.fetch_add(1, Relaxed);
        let mut order: Vec<i32> = (0..keys.count() as i32).collect();
        order.sort_by(|&a, &b| (self.compare)(keys.get(a as usize), keys.get(b as usize)));
        Ok(order)
    }

    fn start_merge(&self, sources: usize) -> Result<()> {
        *self.merge.lock().unwrap() = (vec![VecDeque::new(); sources], (0..sources).collect());
        Ok(())
    }

    fn feed_merge(&self, keys: &Keys) -> Result<Vec<i32>> {
        let (queues, hungry) = &mut *self.merge.lock().unwrap();
        queues[hungry.pop_front().unwrap()]
            .extend((0..keys.count()).map(|at| keys.get(at).to_vec()));
        let mut picks = Vec::new();
        while hungry.is_empty() {
            let live = (0..queues.len()).filter(|&source| !queues[source].is_empty());
            let Some(least) = live.min_by(|&a, &b| (self.compare)(&queues[a][0], &queues[b][0]))
            else {
                break;
            };
            picks.push(least as i32);
            queues[least].pop_front();
            hungry.extend(queues[least].is_empty().then_some(least));
        }
        Ok(picks)
    }
}
