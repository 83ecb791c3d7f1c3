//! A piece of a task's output that is in the job's order. It lives in a buffer or in a spill, and
//! can move from the one to the other even while a merge reads it.

use std::sync::{Arc, Mutex};

use crate::base::{Error, Result, lock};
use crate::buffer::{Buffer, Position};
use crate::merge::passes::Input;
use crate::record::{BoxedRun, Run, WINDOW};
use crate::spill::{Spill, SpillStore};

enum Contents {
    Buffer(Box<Buffer>),
    Spill(Spill),
}

pub struct Piece {
    contents: Arc<Mutex<Contents>>,
    /// Those that a buffer has folded on arrival are counted singly.
    pub records: u64,
    pub longest_key: usize,
    /// Which of stock's runs it belongs to, where the combiner follows them.
    pub stock_run: u64,
    /// Whether it is one record that stock would spill alone, without the combiner.
    pub oversized: bool,
}

impl Piece {
    pub fn in_buffer(buffer: Buffer, stock_run: u64) -> Self {
        let (records, longest_key) = (buffer.records, buffer.longest_key);
        let contents = Arc::new(Mutex::new(Contents::Buffer(Box::new(buffer))));
        Self { contents, records, longest_key, stock_run, oversized: false }
    }

    pub fn in_spill(spill: Spill, records: u64, longest_key: usize, stock_run: u64) -> Self {
        let contents = Arc::new(Mutex::new(Contents::Spill(spill)));
        Self { contents, records, longest_key, stock_run, oversized: false }
    }

    pub fn with_buffer<T>(&self, work: impl FnOnce(&mut Buffer) -> T) -> Option<T> {
        match &mut *lock(&self.contents) {
            Contents::Buffer(buffer) => Some(work(buffer)),
            Contents::Spill(_) => None,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(&*lock(&self.contents), Contents::Spill(spill) if !spill.is_parked())
    }

    pub fn is_larger_than(&self, capacity: usize) -> bool {
        self.with_buffer(|buffer| buffer.capacity() > capacity).unwrap_or(false)
    }

    /// `spill` holds the same bytes as reading the piece gives.
    pub fn move_to(&self, spill: Spill) {
        *lock(&self.contents) = Contents::Spill(spill);
    }

    /// Its buffer, if it still has one, for use again.
    pub fn into_buffer(self) -> Option<Buffer> {
        match Arc::into_inner(self.contents)?.into_inner().ok()? {
            Contents::Buffer(buffer) => Some(*buffer),
            Contents::Spill(_) => None,
        }
    }

    /// With `consume`, it cannot be opened again.
    pub fn open(&self, store: &Arc<SpillStore>, consume: bool) -> Result<BoxedRun<'static>> {
        if let Contents::Spill(spill) = &*lock(&self.contents) {
            return store.open(spill, consume);
        }
        Ok(Box::new(MovableRun {
            contents: self.contents.clone(),
            store: store.clone(),
            position: Position::default(),
            partitions: 0,
            bytes: 0,
            moved: None,
        }))
    }
}

impl Input for Piece {
    fn size(&self) -> u64 {
        match &*lock(&self.contents) {
            Contents::Buffer(buffer) => buffer.run_size(),
            Contents::Spill(spill) => spill.size,
        }
    }

    fn reader_bytes(&self) -> usize {
        // A merge holds each run's current key whole, and again in the form that it compares.
        2 * self.longest_key
            + match &*lock(&self.contents) {
                Contents::Buffer(_) => WINDOW,
                Contents::Spill(spill) => spill.reader_bytes(),
            }
    }
}

/// Reads a buffer, and carries on in the spill if the piece moves.
struct MovableRun {
    contents: Arc<Mutex<Contents>>,
    store: Arc<SpillStore>,
    position: Position,
    /// How many partitions have been started, and how much of the last has been read.
    partitions: usize,
    bytes: usize,
    /// The spill's run, and the bytes that it gave beyond those read from the buffer.
    moved: Option<(BoxedRun<'static>, Vec<u8>)>,
}

impl MovableRun {
    fn catch_up(&self, spill: &Spill) -> Result<(BoxedRun<'static>, Vec<u8>)> {
        let (mut run, mut bytes) = (self.store.open(spill, false)?, vec![0; WINDOW]);
        for _ in 0..self.partitions {
            while run.read(&mut bytes)? > 0 {}
            run.next_partition()?;
        }
        let (mut left, mut count) = (self.bytes, 0);
        while count < left {
            left -= count;
            count = run.read(&mut bytes)?;
            if count == 0 {
                return Err(Error::Internal("a piece changed as it moved".into()));
            }
        }
        Ok((run, bytes[left..count].to_vec()))
    }

    /// Applies `in_buffer`, unless the piece has moved.
    fn step<T>(
        &mut self,
        in_buffer: impl FnOnce(&mut Position, &Buffer) -> T,
    ) -> Result<Option<T>> {
        if self.moved.is_none() {
            match &*lock(&self.contents) {
                Contents::Buffer(buffer) => return Ok(Some(in_buffer(&mut self.position, buffer))),
                Contents::Spill(spill) => self.moved = Some(self.catch_up(spill)?),
            }
        }
        Ok(None)
    }
}

impl Run for MovableRun {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        let partition = self.step(Position::next_partition)?;
        (self.partitions, self.bytes) = (self.partitions + 1, 0);
        match &mut self.moved {
            Some((run, _)) => run.next_partition(),
            None => Ok(partition.flatten()),
        }
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.step(|position, buffer| position.read(buffer, out))?.unwrap_or(0);
        self.bytes += count;
        match &mut self.moved {
            None => Ok(count),
            Some((run, ahead)) if ahead.is_empty() => run.read(out),
            Some((_, ahead)) => {
                let count = ahead.len().min(out.len());
                out[..count].copy_from_slice(ahead.drain(..count).as_slice());
                Ok(count)
            }
        }
    }
}
