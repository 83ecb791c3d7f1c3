//! Takes blocks of records to a file, on one thread or on two.
//!
//! A block is packed (compressed), which can happen to several at once, and then committed
//! (written), which happens in order. The producer does both itself unless another thread has
//! nothing better to do.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard};

use crate::error::Result;
use crate::task::{Task, lock, wait};

/// One being filled, one being committed, and two to even out the pace.
pub const BLOCKS: usize = 4;

/// A partition's records within one block.
#[derive(Clone, Copy)]
pub struct Piece {
    pub partition: u32,
    pub end: usize,
    pub packed_end: usize,
    /// Whether the partition ends here.
    pub last: bool,
}

#[derive(Default)]
pub struct Block {
    /// At its full size at all times; the pieces tell how much is in use.
    pub raw: Vec<u8>,
    pub pieces: Vec<Piece>,
    pub packed: Vec<u8>,
}

pub trait Packer: Send {
    fn pack(&mut self, block: &mut Block) -> Result<()>;
}

pub trait Committer: Send {
    /// Returns the number of bytes written.
    fn commit(&mut self, block: &mut Block) -> Result<u64>;

    fn finish(&mut self) -> Result<()>;
}

/// A kind of file.
pub struct Format {
    pub block_size: usize,
    /// Whether each partition, even an empty one, is an IFile segment with an end marker.
    pub segments: bool,
    pub new_packer: Box<dyn Fn() -> Option<Box<dyn Packer>> + Send>,
    pub committer: Box<dyn Committer>,
}

/// A block travels with its own packer, so that no codec state is shared.
pub struct Parcel {
    pub block: Block,
    pub packer: Option<Box<dyn Packer>>,
}

enum Slot {
    Filled(Parcel),
    Packing,
    Packed(Parcel),
}

pub struct Pipe {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    queue: VecDeque<Slot>,
    /// How many blocks have left the queue.
    dequeued: usize,
    empty: Vec<Parcel>,
    /// Absent while a thread is committing.
    committer: Option<Box<dyn Committer>>,
    helped: bool,
    closed: bool,
}

impl Pipe {
    pub fn new(committer: Box<dyn Committer>) -> Self {
        let (queue, empty, committer) = (VecDeque::new(), Vec::new(), Some(committer));
        let state = State { queue, dequeued: 0, empty, committer, helped: false, closed: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Passes on a filled block and returns an empty one, or none if the caller may make another.
    pub fn exchange(&self, filled: Parcel, may_add: bool, task: &Task) -> Result<Option<Parcel>> {
        if !self.push(filled) {
            task.wake.notify_all();
        }
        self.work_until(task, |state| {
            if state.helped { may_add || !state.empty.is_empty() } else { state.is_idle() }
        })?;
        Ok(lock(&self.state).empty.pop())
    }

    /// Passes on the last block and completes the file.
    pub fn finish(&self, last: Parcel, task: &Task) -> Result<()> {
        self.push(last);
        self.work_until(task, State::is_idle)?;
        lock(&self.state).committer.as_mut().map_or(Ok(()), |committer| committer.finish())
    }

    /// Returns once no other thread is at work on the file.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.closed = true;
        self.changed.notify_all();
        drop(self.changed.wait_while(state, |state| state.helped));
    }

    /// Packs, commits and sweeps for the producer until it closes the pipe.
    pub fn help(&self, task: &Task) -> Result<()> {
        struct Helping<'a>(&'a Pipe);
        impl Drop for Helping<'_> {
            fn drop(&mut self) {
                lock(&self.0.state).helped = false;
                self.0.changed.notify_all();
            }
        }
        lock(&self.state).helped = true;
        let _helping = Helping(self);
        while !lock(&self.state).closed {
            task.litter.sweep();
            self.work_until(task, |state| state.closed || !task.litter.is_empty())?;
        }
        Ok(())
    }

    /// Returns whether there is a helper.
    fn push(&self, parcel: Parcel) -> bool {
        let mut state = lock(&self.state);
        state.queue.push_back(if parcel.packer.is_some() {
            Slot::Filled(parcel)
        } else {
            Slot::Packed(parcel)
        });
        if state.helped {
            self.changed.notify_all();
        }
        state.helped
    }

    fn work_until(&self, task: &Task, done: impl Fn(&State) -> bool) -> Result<()> {
        loop {
            let state = lock(&self.state);
            if done(&state) {
                return Ok(());
            }
            let packed = matches!(state.queue.front(), Some(Slot::Packed(_)));
            if packed && state.committer.is_some() {
                self.commit(state, task)?;
            } else if let Some(at) =
                state.queue.iter().position(|slot| matches!(slot, Slot::Filled(_)))
            {
                self.pack(state, at)?;
            } else {
                wait(&self.changed, state);
                task.check()?;
            }
        }
    }

    fn commit(&self, mut state: MutexGuard<State>, task: &Task) -> Result<()> {
        let (Some(Slot::Packed(mut parcel)), Some(mut committer)) =
            (state.queue.pop_front(), state.committer.take())
        else {
            unreachable!("the caller saw both");
        };
        state.dequeued += 1;
        drop(state);
        let written = committer.commit(&mut parcel.block)?;
        parcel.block.pieces.clear();
        self.update(|state| {
            state.committer = Some(committer);
            state.empty.push(parcel);
        });
        task.progress(0, written)
    }

    fn pack(&self, mut state: MutexGuard<State>, at: usize) -> Result<()> {
        let Slot::Filled(mut parcel) = std::mem::replace(&mut state.queue[at], Slot::Packing)
        else {
            unreachable!("the caller saw it");
        };
        let number = state.dequeued + at;
        drop(state);
        parcel.packer.as_mut().map_or(Ok(()), |packer| packer.pack(&mut parcel.block))?;
        self.update(|state| state.queue[number - state.dequeued] = Slot::Packed(parcel));
        Ok(())
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        if state.helped {
            self.changed.notify_all();
        }
    }
}

impl State {
    fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.committer.is_some()
    }
}
