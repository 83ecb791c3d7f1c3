//! The work that any idle thread of a task can take on: open pipes, and files to delete.

use std::sync::{Arc, Mutex};

use super::file::TaskFile;
use super::pipe::Pipe;
use crate::base::{Wake, lock};

pub struct Crew {
    pipes: Mutex<Vec<Arc<Pipe>>>,
    /// Deleting a file can take as long as writing it did: the kernel frees its pages, and first
    /// waits for any that are on their way to the disk.
    litter: Mutex<Vec<TaskFile>>,
    idlers: Arc<dyn Wake>,
}

impl Crew {
    /// `idlers` is what idle threads wait for. They ask for a pipe while they hold its lock.
    pub fn new(idlers: Arc<dyn Wake>) -> Arc<Self> {
        Arc::new(Self { pipes: Mutex::default(), litter: Mutex::default(), idlers })
    }

    pub fn open_pipe(&self) -> Option<Arc<Pipe>> {
        lock(&self.pipes).first().cloned()
    }

    pub(super) fn offer(&self, pipe: Arc<Pipe>) {
        lock(&self.pipes).push(pipe);
        self.idlers.wake();
    }

    pub(super) fn withdraw(&self, pipe: &Arc<Pipe>) {
        lock(&self.pipes).retain(|open| !Arc::ptr_eq(open, pipe));
    }

    /// Leaves the file to the next [`Self::sweep`]. Whoever works on a pipe sweeps.
    pub fn discard(&self, file: TaskFile) {
        lock(&self.litter).push(file);
    }

    pub fn has_litter(&self) -> bool {
        !lock(&self.litter).is_empty()
    }

    pub fn sweep(&self) {
        let files = std::mem::take(&mut *lock(&self.litter));
        drop(files);
    }
}
