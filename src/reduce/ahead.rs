//! Keeps a merge a few batches ahead of its reader, on a second thread if one comes to help.

use std::collections::VecDeque;
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use super::merger::{MergedBatch, Merger};
use crate::base::{Result, Watched};
use crate::host::Supervisor;

/// Every change that the reader waits for wakes it, so this only bounds a fault of ours.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Ahead {
    state: Arc<Watched<State>>,
    supervisor: Arc<Supervisor>,
}

struct State {
    /// Absent while a thread is filling a batch.
    merger: Option<Merger>,
    /// False while the merger calls the job's comparator, which only the reader's thread may do.
    helpable: bool,
    full: VecDeque<MergedBatch>,
    empty: Vec<MergedBatch>,
    ended: bool,
    reader_waits: bool,
    helper_waits: bool,
    closed: bool,
}

impl Ahead {
    pub fn new(
        merger: Merger,
        batches: usize,
        helpable: bool,
        supervisor: Arc<Supervisor>,
    ) -> Self {
        let state = supervisor.cancel.watch(State {
            merger: Some(merger),
            helpable,
            full: VecDeque::new(),
            // The reader starts with one more.
            empty: (1..batches).map(|_| MergedBatch::default()).collect(),
            ended: false,
            reader_waits: false,
            helper_waits: false,
            closed: false,
        });
        Self { state, supervisor }
    }

    /// Replaces the reader's batch with the next, which is empty at the end.
    pub fn exchange(&self, batch: &mut MergedBatch) -> Result<()> {
        self.state.lock().empty.push(std::mem::take(batch));
        loop {
            let mut state = self.state.lock();
            if let Some(next) = state.full.pop_front() {
                *batch = next;
                // The helper sleeps until half are empty, so that waking it costs little.
                if state.helper_waits && state.has_work() && state.empty.len() > state.full.len() {
                    state.helper_waits = false;
                    drop(state);
                    self.state.notify();
                }
                return Ok(());
            }
            match (state.ended, &state.merger) {
                (true, _) => return Ok(()),
                (false, Some(_)) => drop(self.fill(state)?),
                (false, None) => self.wait_as_reader(state)?,
            }
        }
    }

    /// Takes back the reader's batch and all after it. `reorder` gives the merger its new order,
    /// and says whether a helper may work by that.
    pub fn redo(
        &self,
        batch: &MergedBatch,
        reorder: impl FnOnce(&mut Merger) -> Result<bool>,
    ) -> Result<()> {
        let (mut merger, later) = loop {
            let mut state = self.state.lock();
            state.helpable = false;
            match state.merger.take() {
                Some(merger) => break (merger, std::mem::take(&mut state.full)),
                None => self.wait_as_reader(state)?,
            }
        };
        merger.take_back([batch].into_iter().chain(&later))?;
        let helpable = reorder(&mut merger)?;
        self.state.update(|state| {
            (state.merger, state.helpable, state.ended) = (Some(merger), helpable, false);
            state.empty.extend(later);
        });
        Ok(())
    }

    /// Fills batches until the deadline, or until the reader closes this.
    pub fn help(&self, deadline: Instant) -> Result<()> {
        let mut state = self.state.lock();
        while let Some(time) = deadline.checked_duration_since(Instant::now()) {
            self.supervisor.cancel.check()?;
            if state.closed {
                break;
            } else if state.has_work() {
                state = self.fill(state)?;
            } else {
                state.helper_waits = true;
                self.state.wait(state, time);
                state = self.state.lock();
                state.helper_waits = false;
            }
        }
        Ok(())
    }

    pub fn close(&self) {
        self.state.update(|state| state.closed = true);
    }

    fn fill(&self, mut state: MutexGuard<State>) -> Result<MutexGuard<'_, State>> {
        let (Some(mut merger), Some(mut batch)) = (state.merger.take(), state.empty.pop()) else {
            unreachable!("the caller saw both");
        };
        drop(state);
        merger.fill(&mut batch)?;
        let mut state = self.state.lock();
        (state.merger, state.ended) = (Some(merger), batch.bytes().is_empty());
        if state.ended {
            state.empty.push(batch)
        } else {
            state.full.push_back(batch)
        }
        if std::mem::take(&mut state.reader_waits) {
            self.state.notify();
        }
        Ok(state)
    }

    /// Stock's iterator heeds no interrupt, so neither does this.
    fn wait_as_reader(&self, mut state: MutexGuard<State>) -> Result<()> {
        self.supervisor.cancel.check()?;
        state.reader_waits = true;
        self.state.wait(state, LONGEST_WAIT);
        Ok(())
    }
}

impl State {
    fn has_work(&self) -> bool {
        self.helpable && !self.ended && self.merger.is_some() && !self.empty.is_empty()
    }
}
