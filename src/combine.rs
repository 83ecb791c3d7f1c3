//! Runs the job's own combiner, streaming batches to it and from it.

use std::sync::Mutex;

use crate::batch::{Batch, Incoming};
use crate::error::{Error, Result};
use crate::host::CombinerChannel;
use crate::record::MAX_HEADER;
use crate::run::{MIN_READ, Run};
use crate::sink::Sink;
use crate::task::{Task, lock};

/// Java's `CombinerInput` keeps room for this much.
const STRETCH: usize = 32 << 10;

pub struct Callback<'a> {
    task: &'a Task,
    stretch: Vec<u8>,
    batch: Batch,
    records: u64,
}

impl<'a> Callback<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self {
            task,
            stretch: vec![0; STRETCH],
            batch: Batch::new(task.plan.batch_bytes),
            records: 0,
        }
    }

    /// The records that the combiner has written so far.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// Combines the rest of the run's partition, or no records at all.
    pub fn combine(&mut self, run: Option<&mut dyn Run>, sink: &mut Sink) -> Result<()> {
        let task = self.task;
        let channel = Channel {
            task,
            input: Mutex::new((run, &mut self.stretch)),
            output: Mutex::new((sink, &mut self.batch, &mut self.records)),
        };
        task.times.combine.time(|| task.host.combine(&channel))?;
        // Also notices a failure of ours that the combiner caught and ignored.
        task.progress(0, 0)?;
        if let (Some(run), stretch) = &mut *lock(&channel.input) {
            while run.read(stretch)? > 0 {}
        }
        Ok(())
    }
}

struct Channel<'a, 'run, 'sink> {
    task: &'a Task,
    input: Mutex<(Option<&'run mut dyn Run>, &'a mut Vec<u8>)>,
    output: Mutex<(&'a mut Sink<'sink>, &'a mut Batch, &'a mut u64)>,
}

impl Channel<'_, '_, '_> {
    /// A failure goes to the task directly: on its way through the combiner it could get lost.
    fn guard(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.task.contain(|| self.task.progress(0, 0).and_then(|()| work())).ok_or(Error::Stopped)
    }
}

impl CombinerChannel for Channel<'_, '_, '_> {
    fn pull(&self, deliver: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.guard(|| {
            let (run, stretch) = &mut *lock(&self.input);
            let len = run.as_mut().map_or(Ok(0), |run| run.read(stretch))?;
            deliver(&stretch[..len])
        })
    }

    fn push(&self, incoming: &dyn Incoming) -> Result<()> {
        self.guard(|| {
            let (sink, batch, records) = &mut *lock(&self.output);
            let large = batch.load(incoming, 1)?;
            for record in batch.records(0..batch.count()) {
                let most = MAX_HEADER + record.bytes.len();
                if most <= MIN_READ {
                    let len = record.write(sink.room(most)?);
                    sink.advance(len);
                } else {
                    let mut bytes = vec![0; most];
                    let len = record.write(&mut bytes);
                    sink.write(&bytes[..len])?;
                }
            }
            **records += incoming.count() as u64;
            large.map_or(Ok(()), |mut large| sink.copy(&mut large))
        })
    }
}
