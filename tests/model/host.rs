//! A host written in Rust, and the means to run a task on it.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use spillway::base::Result;
use spillway::codec::Codec;
use spillway::host::{
    Chunk, Combiner, CombinerChannel, Files, Heap, KeyMerge, Monitor, Supervisor,
};
use spillway::map::{Collector, Combining, MapHost, MapSpec, MapTask, Memory, Stock};
use spillway::order::OrderSpec;
use spillway::record::{END_OF_SEGMENT, Frame, Incoming, Keys};
use spillway::spill::Compression;
use tempfile::TempDir;

use crate::input::{Record, parse};

pub type Comparator = fn(&[u8], &[u8]) -> Ordering;

/// The smallest buffers, so that a few megabytes spill.
pub fn spec(partitions: u32, order: OrderSpec) -> MapSpec {
    const MIB: usize = 1 << 20;
    MapSpec {
        partitions,
        batch_bytes: 16 << 10,
        order,
        combiner: Combining::None,
        codec: Codec::None,
        spill_compression: Compression::None,
        disk_is_limited: false,
        cipher_key: None,
        file_mode: 0o640,
        memory: Memory {
            wanted: MIB,
            most_native: MIB,
            least_native: MIB,
            heap: MIB,
            most_heap: MIB,
            container: None,
        },
        stock: Stock {
            buffer: 1 << 20,
            soft_limit: 800 << 10,
            min_spills_for_combine: 3,
            max_spills: None,
        },
    }
}

pub struct TestHost {
    folder: TempDir,
    compare: Comparator,
    pub spills: AtomicUsize,
    pub sorts: AtomicUsize,
    pub merges: AtomicUsize,
    pub outputs: AtomicUsize,
    /// Calls of the comparator or the combiner.
    pub calls: AtomicUsize,
    /// How many more chunks the heap grants.
    pub chunks_left: AtomicUsize,
    /// How many records each run of the combiner got.
    pub combined: Mutex<Vec<usize>>,
}

impl TestHost {
    pub fn new(compare: Comparator) -> Arc<Self> {
        Arc::new(Self {
            folder: TempDir::new().unwrap(),
            compare,
            spills: 0.into(),
            sorts: 0.into(),
            merges: 0.into(),
            outputs: 0.into(),
            calls: 0.into(),
            chunks_left: usize::MAX.into(),
            combined: Mutex::default(),
        })
    }

    pub fn collector(self: &Arc<Self>, spec: &MapSpec) -> Collector {
        let host = MapHost {
            supervisor: Supervisor::new(self.clone()),
            task: self.clone(),
            files: self.clone(),
            heap: self.clone(),
            comparator: Some(self.clone()),
            combiner: Some(self.clone()),
            compressor: None,
        };
        Collector::new(spec.clone(), host).unwrap()
    }

    pub fn run(self: &Arc<Self>, spec: MapSpec, records: &[Record]) -> Result<Vec<Record>> {
        let collector = self.collector(&spec);
        std::thread::scope(|scope| {
            scope.spawn(|| collector.work());
            batches(records, spec.batch_bytes).iter().try_for_each(|it| collector.collect(it))?;
            collector.finish()
        })?;
        Ok(self.output(&spec))
    }

    /// The records of the output, after checking its index and checksums.
    pub fn output(&self, spec: &MapSpec) -> Vec<Record> {
        assert_eq!(self.files(), 2);
        let read = |name| std::fs::read(self.folder.path().join(name)).unwrap();
        let (data, index) = (read("file.out"), read("file.out.index"));
        let (entries, index_crc) = index.split_at(24 * spec.partitions as usize);
        assert_eq!(index_crc, u64::from(crc32fast::hash(entries)).to_be_bytes());
        let mut output = Vec::new();
        for (partition, entry) in entries.chunks(24).enumerate() {
            let number =
                |at: usize| u64::from_be_bytes(entry[at..at + 8].try_into().unwrap()) as usize;
            let (stored, crc) = data[number(0)..][..number(16)].split_at(number(16) - 4);
            assert_eq!(crc, crc32fast::hash(stored).to_be_bytes());
            let raw = match spec.codec {
                Codec::Zstd { .. } => zstd::decode_all(stored).unwrap(),
                _ => stored.to_vec(),
            };
            assert_eq!(raw.len(), number(8));
            output.extend(parse(raw.strip_suffix(&END_OF_SEGMENT).unwrap(), partition as u32));
        }
        output
    }

    pub fn files(&self) -> usize {
        std::fs::read_dir(self.folder.path()).unwrap().count()
    }
}

#[derive(Default)]
pub struct TestBatch {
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

pub fn batches(records: &[Record], size: usize) -> Vec<TestBatch> {
    let (mut all, mut batch) = (Vec::new(), TestBatch::default());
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
            all.push(std::mem::take(&mut batch));
        }
    }
    all.push(batch);
    all
}

impl Monitor for TestHost {
    fn idle(&self) -> Result<()> {
        Ok(())
    }

    fn progress(&self, _: u64, _: u64) -> Result<()> {
        Ok(())
    }
}

impl Files for TestHost {
    fn spill_path(&self, _: u64) -> Result<PathBuf> {
        Ok(self.folder.path().join(format!("spill{}", self.spills.fetch_add(1, Relaxed))))
    }
}

impl Heap for TestHost {
    fn allocate(&self, size: usize) -> Result<Option<Box<dyn Chunk>>> {
        let granted = self.chunks_left.try_update(Relaxed, Relaxed, |left| left.checked_sub(1));
        Ok(granted.ok().map(|_| Box::new(memmap2::MmapMut::map_anon(size).unwrap()) as _))
    }
}

impl MapTask for TestHost {
    fn count_spilled(&self, _: u64) -> Result<()> {
        Ok(())
    }

    fn count_folded(&self, _: u64, _: u64) -> Result<()> {
        Ok(())
    }

    fn start_output(&self, _: u64, _: u64) -> Result<PathBuf> {
        self.outputs.fetch_add(1, Relaxed);
        Ok(self.folder.path().join("file.out"))
    }
}

impl Combiner for TestHost {
    /// Emits its input unchanged.
    fn combine(&self, channel: &dyn CombinerChannel) -> Result<()> {
        let (mut input, mut more) = (Vec::new(), true);
        while more {
            channel.pull(32 << 10, &mut |stretch| {
                more = !stretch.is_empty();
                input.extend_from_slice(stretch);
                Ok(())
            })?;
        }
        let records = parse(&input, 0);
        self.calls.fetch_add(1, Relaxed);
        self.combined.lock().unwrap().push(records.len());
        batches(&records, 16 << 10).iter().try_for_each(|batch| channel.push(batch))
    }
}

impl spillway::host::Comparator for TestHost {
    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.calls.fetch_add(1, Relaxed);
        Ok((1..keys.count())
            .map(|at| (self.compare)(keys.get(at - 1), keys.get(at)) as i32)
            .collect())
    }

    fn sort(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.sorts.fetch_add(1, Relaxed);
        self.calls.fetch_add(1, Relaxed);
        let mut order: Vec<i32> = (0..keys.count() as i32).collect();
        order.sort_by(|&a, &b| (self.compare)(keys.get(a as usize), keys.get(b as usize)));
        Ok(order)
    }

    fn start_merge(&self, sources: usize) -> Result<Box<dyn KeyMerge>> {
        self.merges.fetch_add(1, Relaxed);
        self.calls.fetch_add(1, Relaxed);
        let (queues, hungry) = (vec![VecDeque::new(); sources], (0..sources).collect());
        Ok(Box::new(TestMerge { compare: self.compare, queues, hungry }))
    }
}

struct TestMerge {
    compare: Comparator,
    /// Each source's keys, and the sources that are to be fed.
    queues: Vec<VecDeque<Vec<u8>>>,
    hungry: VecDeque<usize>,
}

impl KeyMerge for TestMerge {
    fn feed(&mut self, keys: &Keys) -> Result<Vec<i32>> {
        let Self { compare, queues, hungry } = self;
        queues[hungry.pop_front().unwrap()]
            .extend((0..keys.count()).map(|at| keys.get(at).to_vec()));
        let mut picks = Vec::new();
        while hungry.is_empty() {
            let live = (0..queues.len()).filter(|&source| !queues[source].is_empty());
            let Some(least) = live.min_by(|&a, &b| compare(&queues[a][0], &queues[b][0])) else {
                break;
            };
            picks.push(least as i32);
            queues[least].pop_front();
            hungry.extend(queues[least].is_empty().then_some(least));
        }
        Ok(picks)
    }
}
