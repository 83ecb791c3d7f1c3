//! Takes blocks of records to a file, on one thread or on several.
//!
//! A block is packed (compressed), which can happen to several at once, and then committed
//! (written), which happens in order. The producer does both itself unless another thread has
//! nothing better to do.

use std::collections::VecDeque;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use super::Crew;
use crate::base::{Result, Watched};
use crate::host::Supervisor;

/// One being filled, one being committed, and two to even out the pace.
pub const BLOCKS: usize = 4;

/// Where a partition's records end within one block.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub partition: u32,
    pub end: usize,
    pub packed_end: usize,
    /// Whether the partition ends here too.
    pub last: bool,
}

#[derive(Default)]
pub struct Block {
    /// At its full size at all times; the boundaries tell how much is in use.
    pub raw: Vec<u8>,
    pub boundaries: Vec<Boundary>,
    pub packed: Vec<u8>,
    /// Each block has its own, so that no codec state is shared.
    pub(super) packer: Option<Box<dyn Packer>>,
}

pub trait Packer: Send {
    fn pack(&mut self, block: &mut Block) -> Result<()>;
}

pub trait Committer: Send {
    /// Returns the number of bytes written to disk.
    fn commit(&mut self, block: &mut Block) -> Result<u64>;

    fn finish(&mut self) -> Result<()>;
}

enum Slot {
    Filled(Block),
    Packing,
    Packed(Block),
}

pub struct Pipe {
    state: Arc<Watched<State>>,
    supervisor: Arc<Supervisor>,
}

struct State {
    queue: VecDeque<Slot>,
    /// How many blocks have left the queue.
    dequeued: usize,
    empty: Vec<Block>,
    /// Absent while a thread is committing.
    committer: Option<Box<dyn Committer>>,
    helpers: usize,
    closed: bool,
}

impl Pipe {
    pub fn new(committer: Box<dyn Committer>, supervisor: Arc<Supervisor>) -> Self {
        let state = supervisor.cancel.watch(State {
            queue: VecDeque::new(),
            dequeued: 0,
            empty: Vec::new(),
            committer: Some(committer),
            helpers: 0,
            closed: false,
        });
        Self { state, supervisor }
    }

    /// Passes on a filled block and returns an empty one, or none if the caller may make another.
    pub fn exchange(&self, filled: Block, may_add: bool, crew: &Crew) -> Result<Option<Block>> {
        if !self.push(filled) {
            crew.sweep();
        }
        self.work_until(|state| match state.helpers {
            0 => state.is_idle(),
            _ => may_add || !state.empty.is_empty(),
        })?;
        Ok(self.state.lock().empty.pop())
    }

    /// Passes on the last block and completes the file.
    pub fn finish(&self, last: Block) -> Result<()> {
        self.push(last);
        self.work_until(State::is_idle)?;
        let committer = self.state.lock().committer.take();
        committer.map_or(Ok(()), |mut committer| committer.finish())
    }

    /// Returns once no other thread is at work on the file.
    pub fn close(&self) {
        self.state.update(|state| state.closed = true);
        let mut state = self.state.lock();
        while state.helpers > 0 {
            self.state.wait(state, Duration::MAX);
            state = self.state.lock();
        }
        // A thread that has yet to find the pipe closed must not keep its file alive.
        let committer = state.committer.take();
        drop(state);
        drop(committer);
    }

    /// Packs, commits and sweeps for the producer until it closes the pipe.
    pub fn help(&self, crew: &Crew) -> Result<()> {
        struct Helping<'a>(&'a Pipe);
        impl Drop for Helping<'_> {
            fn drop(&mut self) {
                self.0.state.update(|state| state.helpers -= 1);
            }
        }
        self.state.lock().helpers += 1;
        let _helping = Helping(self);
        while !self.state.lock().closed {
            crew.sweep();
            self.work_until(|state| state.closed || crew.has_litter())?;
        }
        Ok(())
    }

    /// Returns whether there is a helper.
    fn push(&self, block: Block) -> bool {
        let slot = if block.packer.is_some() { Slot::Filled(block) } else { Slot::Packed(block) };
        self.update(|state| state.queue.push_back(slot))
    }

    fn work_until(&self, done: impl Fn(&State) -> bool) -> Result<()> {
        loop {
            let state = self.state.lock();
            if done(&state) {
                return Ok(());
            }
            let packed = matches!(state.queue.front(), Some(Slot::Packed(_)));
            if packed && state.committer.is_some() {
                self.commit(state)?;
            } else if let Some(at) =
                state.queue.iter().position(|slot| matches!(slot, Slot::Filled(_)))
            {
                self.pack(state, at)?;
            } else {
                self.supervisor.wait(&self.state, state)?;
            }
        }
    }

    fn commit(&self, mut state: MutexGuard<State>) -> Result<()> {
        let (Some(Slot::Packed(mut block)), Some(mut committer)) =
            (state.queue.pop_front(), state.committer.take())
        else {
            unreachable!("the caller saw both");
        };
        state.dequeued += 1;
        drop(state);
        let written = committer.commit(&mut block)?;
        block.boundaries.clear();
        self.update(|state| {
            state.committer = Some(committer);
            state.empty.push(block);
        });
        self.supervisor.progress(0, written)
    }

    fn pack(&self, mut state: MutexGuard<State>, at: usize) -> Result<()> {
        let Slot::Filled(mut block) = std::mem::replace(&mut state.queue[at], Slot::Packing) else {
            unreachable!("the caller saw it");
        };
        let number = state.dequeued + at;
        drop(state);
        if let Some(mut packer) = block.packer.take() {
            packer.pack(&mut block)?;
            block.packer = Some(packer);
        }
        self.update(|state| state.queue[number - state.dequeued] = Slot::Packed(block));
        Ok(())
    }

    /// Spares a producer that works alone the signal. Returns whether there is a helper.
    fn update(&self, change: impl FnOnce(&mut State)) -> bool {
        let mut state = self.state.lock();
        change(&mut state);
        let helped = state.helpers > 0;
        drop(state);
        if helped {
            self.state.notify();
        }
        helped
    }
}

impl State {
    fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.committer.is_some()
    }
}
