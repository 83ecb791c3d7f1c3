//! A task with no JVM, and runs that are held in vectors.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use spillway::base::{Result, Watched};
use spillway::host::{Files, Monitor, Supervisor};
use spillway::io::Crew;
use spillway::io::sink::Writer;
use spillway::record::{self, BoxedRun, MAX_HEADER, MIN_READ, PADDING, Padded, Run};
use tempfile::TempDir;

use crate::input::{Record, parse};

pub struct Task {
    pub folder: TempDir,
    paths: AtomicUsize,
    /// How often a thread has waited until its time was up.
    pub timeouts: AtomicUsize,
}

impl Task {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { folder: TempDir::new().unwrap(), paths: 0.into(), timeouts: 0.into() })
    }

    pub fn writer(self: &Arc<Self>, partitions: u32) -> Writer {
        let crew = Crew::new(Arc::new(Watched::new(())));
        Writer { supervisor: Supervisor::new(self.clone()), crew, partitions }
    }

    pub fn files(&self) -> usize {
        std::fs::read_dir(self.folder.path()).unwrap().count()
    }
}

impl Monitor for Task {
    fn idle(&self) -> Result<()> {
        self.timeouts.fetch_add(1, Relaxed);
        Ok(())
    }

    fn progress(&self, _: u64, _: u64) -> Result<()> {
        Ok(())
    }
}

impl Files for Task {
    fn spill_path(&self, _: u64) -> Result<PathBuf> {
        Ok(self.folder.path().join(format!("spill{}", self.paths.fetch_add(1, Relaxed))))
    }
}

pub fn serialize(records: &[Record]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for Record { key, value, .. } in records {
        let start = bytes.len();
        bytes.resize(start + MAX_HEADER + key.len() + value.len() + PADDING, 0);
        let (key, value) = (Padded::new(key, key.len()), Padded::new(value, value.len()));
        let len = record::write(&mut bytes[start..], key, value);
        bytes.truncate(start + len);
    }
    bytes
}

/// The records are in the order of their partitions.
pub fn run_of(records: &[Record]) -> BoxedRun<'static> {
    struct Held(VecDeque<(u32, Vec<u8>)>, VecDeque<u8>);
    impl Run for Held {
        fn next_partition(&mut self) -> Result<Option<u32>> {
            Ok(self.0.pop_front().map(|(partition, bytes)| {
                self.1 = bytes.into();
                partition
            }))
        }

        fn read(&mut self, out: &mut [u8]) -> Result<usize> {
            Ok(std::io::Read::read(&mut self.1, out).unwrap())
        }
    }
    let partitions = records.chunk_by(|a, b| a.partition == b.partition);
    Box::new(Held(
        partitions.map(|all| (all[0].partition, serialize(all))).collect(),
        VecDeque::new(),
    ))
}

pub fn records_of(mut run: BoxedRun) -> Vec<Record> {
    let (mut records, mut window) = (Vec::new(), [0; MIN_READ]);
    while let Some(partition) = run.next_partition().unwrap() {
        let mut bytes = Vec::new();
        while let count @ 1.. = run.read(&mut window).unwrap() {
            bytes.extend_from_slice(&window[..count]);
        }
        records.extend(parse(&bytes, partition));
    }
    records
}
