//! Where each batch and buffer is, and what there is to do next. Nothing here blocks.
//!
//! A buffer goes round: free, active (taking records), sealed, settled (in the job's order), and
//! free again once it has been spilled. Spills are always older than sealed buffers, and both are
//! kept oldest first, which is how identical keys stay in emit order.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::batch::Batch;
use crate::buffer::Buffer;
use crate::error::Result;
use crate::ledger::Ledger;
use crate::memory::BATCHES;
use crate::order::Order;
use crate::spill::Spill;
use crate::task::Task;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thread {
    Mapper,
    Background,
}

pub enum Job {
    Take(Pending, Buffer),
    /// Sort natively; then, if `settle`, have the job's comparator check or replace that order.
    Sort {
        number: usize,
        buffer: Buffer,
        order: Option<Arc<Order>>,
        settle: bool,
    },
    Spill(Buffer),
}

pub struct Pending {
    pub batch: Batch,
    /// The records that are in the ledger but not yet in a buffer.
    pub entered: Range<usize>,
}

struct Sealed {
    /// Absent while it is being sorted.
    buffer: Option<Buffer>,
    settled: bool,
}

pub struct Schedule {
    pub idle_batches: Vec<Batch>,
    pub pending: VecDeque<Pending>,
    pub ledger: Ledger,
    pub spills: Vec<Spill>,
    /// How large buffers may be at present.
    pub limit: usize,
    pub finishing: bool,
    pub background_busy: bool,
    /// Whether a thread has the active buffer.
    pub taking: bool,
    /// Whether a thread is spilling or settling. One at a time: either may run the job's code.
    pub exclusive: bool,
    follows_stock: bool,
    keeps_ledger: bool,
    capacity: usize,
    free: Vec<Buffer>,
    active: Option<Buffer>,
    sealed: VecDeque<Sealed>,
    /// How many buffers have left `sealed`.
    dequeued: usize,
    /// Until the output proves larger than all buffers, nothing is spilled to make room.
    overflowed: bool,
    /// Buffers are spilled, room or not, until this many have been.
    spill_until: usize,
    keys_repeat: bool,
}

impl Schedule {
    pub fn new(task: &Task) -> Result<Self> {
        let (plan, capacity) = (&task.plan, task.sizes.buffer);
        let buffers = (0..task.sizes.buffers)
            .map(|_| Buffer::new(capacity, plan.partitions, plan.combiner.fold()));
        Ok(Self {
            idle_batches: (0..BATCHES).map(|_| Batch::new(plan.batch_bytes)).collect(),
            pending: VecDeque::new(),
            ledger: Ledger::new(plan.stock),
            spills: Vec::new(),
            limit: capacity,
            finishing: false,
            background_busy: false,
            taking: false,
            exclusive: false,
            follows_stock: plan.combiner.follows_stock(),
            keeps_ledger: plan.combiner.follows_stock() || plan.stock.max_spills.is_some(),
            capacity,
            free: buffers.collect::<Result<_>>()?,
            active: None,
            sealed: VecDeque::new(),
            dequeued: 0,
            overflowed: false,
            spill_until: 0,
            keys_repeat: false,
        })
    }

    /// The background thread frees buffers first and the mapper's thread fills them first, so
    /// sorting falls to whichever is ahead. `order` is the job's if `certain`, or else a guess.
    pub fn next_job(
        &mut self,
        thread: Thread,
        order: Option<Arc<Order>>,
        certain: bool,
    ) -> Result<Option<Job>> {
        if thread == Thread::Mapper
            && let Some(job) = self.take_job()?
        {
            return Ok(Some(job));
        }
        // As under stock, the job's code does not run inside `collect`.
        let may_call = !self.exclusive && (thread == Thread::Background || self.finishing);
        if may_call
            && self.spill_is_due()
            && let Some(sealed) = self.sealed.pop_front()
        {
            (self.exclusive, self.dequeued) = (true, self.dequeued + 1);
            return Ok(sealed.buffer.map(Job::Spill));
        }
        let settle = may_call && !certain;
        for (at, sealed) in self.sealed.iter_mut().enumerate().filter(|(_, sealed)| !sealed.settled)
        {
            let useful = |buffer: &mut Buffer| {
                settle || order.as_ref().is_some_and(|o| !buffer.is_sorted_by(o))
            };
            if let Some(buffer) = sealed.buffer.take_if(useful) {
                self.exclusive |= settle;
                return Ok(Some(Job::Sort { number: self.dequeued + at, buffer, order, settle }));
            }
        }
        self.take_job()
    }

    fn spill_is_due(&self) -> bool {
        let separate_runs = self.follows_stock && self.ledger.has_spilled();
        let need_room =
            self.overflowed && self.free.is_empty() && !(self.finishing && self.all_taken());
        self.sealed.front().is_some_and(|oldest| oldest.settled)
            && (self.dequeued < self.spill_until || separate_runs || need_room)
    }

    pub fn can_take(&self) -> bool {
        !self.taking && (self.active.is_some() || !self.free.is_empty())
    }

    fn take_job(&mut self) -> Result<Option<Job>> {
        if self.taking {
            return Ok(None);
        }
        let Some(mut pending) = self.pending.pop_front() else { return Ok(None) };
        if pending.entered.is_empty() {
            let records = pending.batch.records(pending.entered.end..pending.batch.count());
            pending.entered.end += self.enter(records.map(|record| record.bytes.len()))?;
        }
        if let Some(buffer) = self.borrow_active() {
            return Ok(Some(Job::Take(pending, buffer)));
        }
        self.pending.push_front(pending);
        Ok(None)
    }

    /// Enters records in the ledger up to stock's next spill, and returns their number.
    pub fn enter(&mut self, sizes: impl ExactSizeIterator<Item = usize>) -> Result<usize> {
        if !self.keeps_ledger {
            return Ok(sizes.len());
        }
        let (count, stock_spilled) = self.ledger.enter(sizes)?;
        if stock_spilled && self.follows_stock {
            self.seal();
        }
        Ok(count)
    }

    pub fn borrow_active(&mut self) -> Option<Buffer> {
        let buffer = self.active.take().or_else(|| {
            let mut buffer = self.free.pop()?;
            buffer.open(self.limit, self.keys_repeat);
            Some(buffer)
        })?;
        self.taking = true;
        Some(buffer)
    }

    pub fn return_active(&mut self, buffer: Buffer, full: bool) {
        self.overflowed |= self.free.is_empty() && (full || buffer.is_nearly_full());
        let too_large = buffer.limit() > self.limit;
        (self.active, self.taking) = (Some(buffer), false);
        if too_large {
            self.spill_all();
        } else if full {
            self.seal();
        }
    }

    pub fn seal(&mut self) {
        match self.active.take() {
            Some(empty) if empty.records == 0 => self.free.push(empty),
            Some(buffer) => self.sealed.push_back(Sealed { buffer: Some(buffer), settled: false }),
            None => {}
        }
    }

    pub fn return_sorted(&mut self, number: usize, buffer: Buffer, settled: bool) {
        self.keys_repeat = buffer.keys_repeat();
        self.sealed[number - self.dequeued] = Sealed { buffer: Some(buffer), settled };
    }

    pub fn return_spilled(&mut self, mut buffer: Buffer, spill: Spill) {
        if buffer.resident() > self.limit {
            buffer.release();
        }
        self.free.push(buffer);
        self.spills.push(spill);
    }

    /// Has everything that has been taken so far go to disk.
    pub fn spill_all(&mut self) {
        self.seal();
        self.spill_until = self.dequeued + self.sealed.len();
    }

    /// Makes buffers hold no more than `limit` from now on, and gives back what they hold beyond.
    pub fn set_limit(&mut self, limit: usize) {
        let limit = limit.min(self.capacity);
        if limit < self.limit {
            self.free.iter_mut().for_each(Buffer::release);
            self.spill_all();
        }
        self.limit = limit;
    }

    /// What the buffers that no thread is working on hold.
    pub fn resident(&self) -> usize {
        let sealed = self.sealed.iter().flat_map(|sealed| &sealed.buffer);
        self.free.iter().chain(&self.active).chain(sealed).map(Buffer::resident).sum()
    }

    pub fn all_taken(&self) -> bool {
        self.pending.is_empty() && !self.taking
    }

    pub fn all_spilled(&self) -> bool {
        self.sealed.is_empty() && !self.exclusive
    }

    pub fn all_settled(&self) -> bool {
        !self.exclusive && self.sealed.iter().all(|sealed| sealed.settled)
    }

    /// Frees the empty buffers and returns the others, oldest first.
    pub fn take_buffers(&mut self) -> VecDeque<Buffer> {
        self.free.clear();
        self.sealed.drain(..).filter_map(|sealed| sealed.buffer).collect()
    }
}
