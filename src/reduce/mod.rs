//! The reduce side: what stands between Hadoop's fetchers and the reducer.
//!
//! ```text
//! fetches -> store -> [early merges -> spills] -> merger -> ahead -> merged -> reducer
//! ```
//!
//! Fetchers' threads store segments as they came. A merge thread merges some early if one merge
//! could not take them all, and later keeps the last merge ahead of the reducer. It never calls
//! the job's code, and the task gets by without it.

mod ahead;
mod backlog;
mod budget;
mod fetches;
mod input;
mod merged;
mod merger;
mod segment;
mod spec;
mod store;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ahead::Ahead;
use backlog::Backlog;
use budget::{Allowance, Budget, SPILL_BLOCK};
use fetches::Fetches;
pub use fetches::{Header, Verdict};
use input::Input;
pub use merged::Tally;
use merged::{Merged, Ordering};
use merger::Merger;
pub use spec::ReduceSpec;
use store::Store;

use crate::base::{Clock, Error, Result, Watched, lock};
use crate::host::{Comparator, Files, Supervisor};
use crate::io::Crew;
use crate::io::sink::Writer;
use crate::merge::passes::{self, Input as _};
use crate::spill::{Home, SpillStore};

/// How often the merge thread looks up from its work or its sleep.
const TICK: Duration = Duration::from_millis(100);

pub struct Shuffle {
    pub fetches: Fetches,
    store: Arc<Store>,
    spills: SpillStore,
    crew: Arc<Crew>,
    supervisor: Arc<Supervisor>,
    ordering: Ordering,
    allowance: Arc<Allowance>,
    state: Arc<Watched<State>>,
    output: Mutex<Option<Merged>>,
    preparing: Clock,
    waiting: Clock,
}

struct State {
    backlog: Backlog,
    /// Until the last merge starts, and unless a merge would need the job's comparator.
    may_merge_early: bool,
    merging_early: bool,
    /// The merge that the task's thread is reading.
    ahead: Option<Ahead>,
    early_merges: u64,
    /// Of the early merges.
    tally: Tally,
}

impl Shuffle {
    pub fn new(
        spec: ReduceSpec,
        supervisor: Arc<Supervisor>,
        files: Arc<dyn Files>,
        comparator: Option<Arc<dyn Comparator>>,
    ) -> Result<Self> {
        let allowance = Arc::new(Allowance::new(&spec));
        let store = Arc::new(Store::new(files.clone(), spec.cipher_key.clone(), allowance.clone()));
        let state = supervisor.cancel.watch(State {
            backlog: Backlog::new(allowance.budget(0), spec.maps),
            may_merge_early: spec.order.known,
            merging_early: false,
            ahead: None,
            early_merges: 0,
            tally: Tally::default(),
        });
        // The merge thread sweeps at each turn, and helps with no pipe, so nothing needs waking.
        let crew = Crew::new(Arc::new(Watched::new(())));
        let writer = Writer { supervisor: supervisor.clone(), crew: crew.clone(), partitions: 1 };
        Ok(Self {
            fetches: Fetches::new(&spec, store.clone()),
            store,
            spills: SpillStore::new(writer, files, spec.spill_compression, spec.cipher_key),
            crew,
            supervisor,
            ordering: Ordering::new(spec.order, comparator)?,
            allowance,
            state,
            output: Mutex::default(),
            preparing: Clock::default(),
            waiting: Clock::default(),
        })
    }

    /// Hands a fetched segment to the merge. It never waits, and fails if an early merge has.
    pub fn commit(&self, fetch: i32) -> Result<()> {
        self.supervisor.cancel.report(|| {
            let segment = self.fetches.remove(fetch).ok_or(Error::Malformed("fetch"))?;
            let mut state = self.state.lock();
            state.backlog.commit(segment);
            if state.may_merge_early && state.backlog.early_merge_is_due() {
                self.state.notify();
            }
            Ok(())
        })
    }

    /// One short turn of the merge thread, or one early merge. Returns false once the task stops.
    pub fn turn(&self) -> bool {
        let turn = || {
            self.report_traffic()?;
            self.crew.sweep();
            if self.state.lock().may_merge_early {
                self.measure_budget();
            }
            let mut state = self.state.lock();
            self.supervisor.cancel.check()?;
            if let Some(ahead) = state.ahead.clone() {
                drop(state);
                ahead.help(Instant::now() + TICK)?;
                return self.relieve_container();
            }
            let group = state.may_merge_early.then(|| state.backlog.take_group()).flatten();
            let Some(group) = group else {
                self.state.wait(state, TICK);
                return Ok(());
            };
            state.merging_early = true;
            drop(state);
            let spill = self.merge_to_spill(group, false)?;
            self.state.update(|state| {
                state.backlog.add_spill(spill);
                state.merging_early = false;
            });
            Ok(())
        };
        self.supervisor.cancel.contain(turn).is_some()
    }

    /// The reducer may need more of the container than its heap. Files cost it nothing.
    fn relieve_container(&self) -> Result<()> {
        self.supervisor.cancel.check()?;
        match self.store.memory() {
            0 => Ok(()),
            held => self.store.shrink_to(self.allowance.room(held)),
        }
    }

    /// For the merges that start from now on. None may be running, or it would count twice.
    fn measure_budget(&self) -> Budget {
        let budget = self.allowance.budget(self.store.memory());
        self.state.lock().backlog.budget = budget;
        budget
    }

    /// Ends the copy phase, and starts the last merge. Returns the length of its longest batch.
    pub fn start_last_merge(&self) -> Result<usize> {
        let prepare = || {
            let mut inputs = loop {
                let mut state = self.state.lock();
                state.may_merge_early = false;
                if !state.merging_early {
                    break state.backlog.take_all();
                }
                self.supervisor.wait(&self.state, state)?;
            };
            self.store.seal();
            let Budget { memory, last_merge, .. } = self.measure_budget();
            // Writing a stored segment as it is costs less than merging it early.
            self.store.shrink_to(memory - reader_bytes(&inputs).min(last_merge))?;
            passes::narrow(&mut inputs, last_merge, |group| self.merge_to_spill(group, true))?;
            let batch = self.batch_bytes(&inputs);
            let for_readers = last_merge.min(memory.saturating_sub(self.store.memory()));
            let spare = for_readers.saturating_sub(reader_bytes(&inputs));
            *lock(&self.output) = Some(self.merge(inputs, spare, true)?);
            Ok(batch)
        };
        self.preparing.time(|| self.supervisor.cancel.report(prepare))
    }

    /// Hands the next batch to `deliver`; an empty one ends the records.
    pub fn pull<T>(&self, deliver: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        self.supervisor.cancel.report(|| {
            let mut output = lock(&self.output);
            let merged = output.as_mut().ok_or(Error::Stopped)?;
            deliver(self.waiting.time(|| merged.next())?)
        })
    }

    fn batch_bytes(&self, inputs: &[Input]) -> usize {
        budget::batch_bytes(inputs.len(), size(inputs), self.ordering.is_known())
    }

    /// With `helped`, the merge thread works ahead of the caller.
    fn merge(&self, inputs: Vec<Input>, spare: usize, helped: bool) -> Result<Merged> {
        let (size, batch) = (size(&inputs), self.batch_bytes(&inputs));
        let spare = spare / inputs.len().max(1);
        let runs = inputs.into_iter().map(|input| {
            let (mut cursor, on_disk) = input.open(&self.spills, spare)?;
            // At once, so that a short segment's decoder is gone before the next one is made.
            cursor.advance()?;
            self.report_traffic()?;
            Ok((cursor, on_disk))
        });
        let merger = Merger::new(runs.collect::<Result<_>>()?, batch)?;
        let batches = self.state.lock().backlog.budget.batches(batch);
        let merged = Merged::new(merger, size, batches, &self.ordering, self.supervisor.clone())?;
        if helped && size > batch as u64 {
            self.state.update(|state| state.ahead = Some(merged.ahead.clone()));
        }
        Ok(merged)
    }

    fn merge_to_spill(&self, inputs: Vec<Input>, helped: bool) -> Result<Input> {
        let size = size(&inputs);
        let mut merged = self.merge(inputs, 0, helped)?;
        let home = Home::Disk { block_size: SPILL_BLOCK };
        let (spill, ()) = self.spills.write(home, size, |sink| sink.copy_run(&mut merged))?;
        let mut state = self.state.lock();
        state.ahead = None;
        state.early_merges += 1;
        state.tally = state.tally.and(merged.tally);
        Ok(Input::Spill(spill, size))
    }

    /// No progress is reported without traffic, so that a hung reducer still times out.
    fn report_traffic(&self) -> Result<()> {
        match self.store.take_traffic() {
            (0, 0) => Ok(()),
            (read, written) => self.supervisor.progress(read, written),
        }
    }

    /// The records that the reducer has been given; the rest is of all merges.
    pub fn tally(&self) -> Tally {
        let last = lock(&self.output).as_ref().map(|merged| merged.tally).unwrap_or_default();
        let early = self.state.lock().tally;
        Tally { records: last.records, ..early.and(last) }
    }

    /// Logs the summary, and returns the number of records that were read from files.
    pub fn summarize(&self) -> Result<u64> {
        self.report_traffic()?;
        let (tally, early_merges) = (self.tally(), self.state.lock().early_merges);
        log::info!(
            "Spillway reduce summary: {} records, {} read from files, {early_merges} early merges, \
             order {}, last merge prepared in {} ms, reducer waited {} ms",
            tally.records,
            tally.from_disk,
            tally.route,
            self.preparing.millis(),
            self.waiting.millis(),
        );
        Ok(tally.from_disk)
    }

    pub fn stop(&self) {
        self.supervisor.cancel.fail(Error::Stopped);
    }
}

fn reader_bytes(inputs: &[Input]) -> usize {
    inputs.iter().map(Input::reader_bytes).sum()
}

fn size(inputs: &[Input]) -> u64 {
    inputs.iter().map(Input::size).fold(0, u64::saturating_add)
}
