//! Runs the job's own combiner, streaming batches to it and from it.

use std::sync::{Arc, Mutex};

use super::series::SeriesMarker;
use crate::base::{Clock, Error, Result, lock};
use crate::fold::Fold;
use crate::host::{Combiner, CombinerChannel, Supervisor};
use crate::io::sink::Sink;
use crate::record::{Batch, Incoming, MAX_HEADER, MIN_READ, Run};

pub struct Callback {
    combiner: Arc<dyn Combiner>,
    /// What the combiner is proven to do, if anything.
    prefold: Option<Fold>,
    supervisor: Arc<Supervisor>,
    batch_bytes: usize,
    pub time: Clock,
}

impl Callback {
    pub fn new(
        combiner: Arc<dyn Combiner>,
        prefold: Option<Fold>,
        supervisor: Arc<Supervisor>,
        batch_bytes: usize,
    ) -> Self {
        Self { combiner, prefold, supervisor, batch_bytes, time: Clock::default() }
    }

    /// Runs the combiner once for each partition. Returns the number of records that it wrote.
    pub fn combine(&self, run: &mut dyn Run, even_if_empty: bool, sink: &mut Sink) -> Result<u64> {
        let (mut marker, mut batch) =
            (SeriesMarker::new(self.prefold), Batch::new(self.batch_bytes));
        let mut records = 0;
        sink.each_partition(run, |sink, input| {
            if input.is_none() && !even_if_empty {
                return Ok(());
            }
            let channel = Channel {
                supervisor: &self.supervisor,
                input: Mutex::new((input, &mut marker)),
                output: Mutex::new((sink, &mut batch, &mut records)),
            };
            self.time.time(|| self.combiner.combine(&channel))?;
            // Also notices a failure of ours that the combiner caught and ignored.
            self.supervisor.progress(0, 0)?;
            if let (Some(run), marker) = &mut *lock(&channel.input) {
                marker.skip(&mut **run)?;
            }
            Ok(())
        })?;
        Ok(records)
    }
}

struct Channel<'a, 'run, 'sink> {
    supervisor: &'a Supervisor,
    input: Mutex<(Option<&'run mut dyn Run>, &'a mut SeriesMarker)>,
    output: Mutex<(&'a mut Sink<'sink>, &'a mut Batch, &'a mut u64)>,
}

impl Channel<'_, '_, '_> {
    /// A failure goes to the task directly: on its way through the combiner it could get lost.
    fn guard(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let work = || self.supervisor.progress(0, 0).and_then(|()| work());
        self.supervisor.cancel.contain(work).ok_or(Error::Stopped)
    }
}

impl CombinerChannel for Channel<'_, '_, '_> {
    fn pull(&self, most: usize, deliver: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.guard(|| match &mut *lock(&self.input) {
            (Some(run), marker) => deliver(marker.read(&mut **run, most)?),
            (None, _) => deliver(&[]),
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
