//! What there is to do next, and which thread may do it. Nothing here blocks.
//!
//! A buffer goes round: active (taking records), sealed, a piece on the shelf once it is in the
//! job's order, and free again once that piece has been stored or combined.

use std::collections::VecDeque;
use std::sync::Arc;

use super::intake::{Intake, Pending};
use super::ledger::{Ledger, Placement};
use super::piece::Piece;
use super::rules::Rules;
use super::shelf::{Need, Purpose, Rewrite, Shelf};
use crate::base::Result;
use crate::buffer::Buffer;
use crate::guess::WORTH_A_GUESS;
use crate::order::Order;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thread {
    /// Whichever is inside the host's `collect` or `flush`.
    Mapper,
    Background,
}

pub enum Step {
    Take(Pending, Buffer),
    /// `number` counts the sealed buffers from the task's first.
    Order {
        number: usize,
        buffer: Buffer,
        how: How,
    },
    Rewrite(Rewrite),
}

pub enum How {
    Sort(Arc<Order>),
    /// Make the first guess at the order, from this buffer's keys.
    Guess,
    /// Have the comparator check the sort or, with no guess, do it.
    Check,
}

/// What the schedule needs to know of the rest of the task.
pub struct Outlook {
    /// The job's order, or the guess at it.
    pub order: Option<Arc<Order>>,
    pub parking_room: u64,
    pub merge_width: usize,
}

struct Sealed {
    /// Absent while a thread has it.
    buffer: Option<Buffer>,
    stock_run: u64,
    in_order: bool,
}

pub struct Schedule {
    pub intake: Intake,
    pub ledger: Ledger,
    pub shelf: Shelf,
    /// Whether the mapper has no more records.
    pub finishing: bool,
    /// Whether every buffer is to be stored, needed or not.
    pub emptying: bool,
    pub has_background: bool,
    pub background_busy: bool,
    rules: Rules,
    order_is_known: bool,
    guessed: bool,
    /// Whether a thread is running the job's comparator or combiner.
    calling: bool,
    sealed: VecDeque<Sealed>,
    /// How many buffers have left `sealed`.
    shelved: usize,
}

impl Schedule {
    pub fn new(intake: Intake, ledger: Ledger, shelf: Shelf, rules: Rules, known: bool) -> Self {
        Self {
            intake,
            ledger,
            shelf,
            finishing: false,
            emptying: false,
            has_background: false,
            background_busy: false,
            rules,
            order_is_known: known,
            guessed: known,
            calling: false,
            sealed: VecDeque::new(),
            shelved: 0,
        }
    }

    /// The background thread frees buffers first and the mapper's thread fills them first, so
    /// sorting falls to whichever is ahead.
    pub fn next_step(&mut self, thread: Thread, outlook: &Outlook) -> Result<Option<Step>> {
        if thread == Thread::Background {
            let step = self.rewrite(thread, outlook).or_else(|| self.order(thread, outlook));
            self.background_busy = step.is_some();
            return step.map_or_else(|| self.take(), |step| Ok(Some(step)));
        }
        let step = self.take()?.or_else(|| self.order(thread, outlook));
        Ok(step.or_else(|| self.rewrite(thread, outlook)))
    }

    /// Until its first spill, stock runs the job's code in `flush` alone, and from then on beside
    /// the mapper, on its spill thread.
    fn may_call(&self, thread: Thread) -> bool {
        !self.calling
            && match thread {
                Thread::Mapper => self.finishing || !self.ledger.has_spilled(),
                Thread::Background => self.ledger.has_spilled(),
            }
    }

    /// Whether the mapper's thread has work that it should not leave for later.
    pub fn needs_mapper(&self) -> bool {
        let mut waiting = self.sealed.iter().flat_map(|sealed| &sealed.buffer);
        let only_it_can = !self.order_is_known
            && self.may_call(Thread::Mapper)
            && waiting
                .any(|buffer| self.wants_guess(buffer) || buffer.capacity() > self.intake.capacity);
        // Rather than leave a batch to go cold while the other thread is busy, it takes it in.
        only_it_can
            || (self.background_busy && self.intake.can_take() && !self.intake.pending.is_empty())
    }

    fn wants_guess(&self, buffer: &Buffer) -> bool {
        !self.guessed && buffer.entry_count() >= WORTH_A_GUESS
    }

    fn order(&mut self, thread: Thread, outlook: &Outlook) -> Option<Step> {
        let may_call = self.may_call(thread);
        let (at, how) = self.sealed.iter().enumerate().find_map(|(at, sealed)| {
            let buffer = sealed.buffer.as_ref().filter(|_| !sealed.in_order)?;
            match &outlook.order {
                Some(order) if !buffer.is_sorted_by(order) => Some((at, How::Sort(order.clone()))),
                _ if !may_call => None,
                _ => Some((at, if self.wants_guess(buffer) { How::Guess } else { How::Check })),
            }
        })?;
        self.calling |= !matches!(how, How::Sort(_));
        self.guessed |= matches!(how, How::Guess);
        let buffer = self.sealed[at].buffer.take()?;
        Some(Step::Order { number: self.shelved + at, buffer, how })
    }

    /// `passed` is the verdict of a check.
    pub fn return_ordered(&mut self, number: usize, buffer: Buffer, how: &How, passed: bool) {
        let sealed = &mut self.sealed[number - self.shelved];
        match how {
            How::Sort(_) => sealed.in_order = self.order_is_known,
            How::Guess | How::Check => (sealed.in_order, self.calling) = (passed, false),
        }
        if !matches!(how, How::Guess) {
            self.intake.keys_repeat = buffer.keys_repeat();
        }
        sealed.buffer = Some(buffer);
        while self.sealed.front().is_some_and(|oldest| oldest.in_order)
            && let Some(Sealed { buffer: Some(buffer), stock_run, .. }) = self.sealed.pop_front()
        {
            self.shelf.add_buffered(Piece::in_buffer(buffer, stock_run));
            self.shelved += 1;
        }
    }

    fn rewrite(&mut self, thread: Thread, outlook: &Outlook) -> Option<Step> {
        let may_call = self.may_call(thread);
        if may_call && (thread == Thread::Background || !self.has_background) {
            let unsorted_run = self.sealed.front().map(|sealed| sealed.stock_run);
            if let Some(rewrite) = self.shelf.start_combining(unsorted_run) {
                self.calling = true;
                return Some(Step::Rewrite(rewrite));
            }
        }
        let forced = self.emptying || self.shelf.holds_buffer_larger_than(self.intake.capacity);
        let more_to_take = !(self.finishing && self.intake.all_taken());
        if !(forced || (more_to_take && self.intake.runs_short())) {
            return None;
        }
        let rewrite = self.shelf.start_storing(Need {
            urgent: forced || self.intake.is_stuck(),
            stock_has_spilled: self.ledger.has_spilled(),
            stock_spills_soon: self.ledger.room() < self.intake.capacity as u64 / 2,
            may_merge: self.order_is_known || may_call,
            parking_room: outlook.parking_room,
            merge_width: outlook.merge_width,
        })?;
        self.calling |= self.calls(rewrite.purpose);
        Some(Step::Rewrite(rewrite))
    }

    fn calls(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Store => false,
            Purpose::Unpark(_) => !self.order_is_known,
            Purpose::Combine => true,
        }
    }

    pub fn return_rewritten(&mut self, purpose: Purpose, piece: Piece) {
        self.calling &= !self.calls(purpose);
        self.shelf.finish_rewrite(purpose, piece);
    }

    fn take(&mut self) -> Result<Option<Step>> {
        if self.intake.is_taking() {
            return Ok(None);
        }
        let Some(mut pending) = self.intake.pending.pop_front() else { return Ok(None) };
        if pending.entered.is_empty() {
            self.enter(&mut pending)?;
        }
        if let Some(buffer) = self.intake.borrow_active()? {
            return Ok(Some(Step::Take(pending, buffer)));
        }
        self.intake.pending.push_front(pending);
        Ok(None)
    }

    /// Enters at least one more of the batch's records, and none of a later run than that one's.
    fn enter(&mut self, pending: &mut Pending) -> Result<()> {
        let Pending { batch, entered, run_ends } = pending;
        if std::mem::take(run_ends) {
            self.close_stock_run();
            entered.end += 1;
        }
        let rest = entered.end..batch.count();
        if self.ledger.try_enter_all(rest.len() as u64, batch.size(rest.clone()) as u64) {
            entered.end = rest.end;
            return Ok(());
        }
        for record in batch.records(rest) {
            let placement =
                self.ledger.enter(record.key.len() as u64, record.value().len() as u64)?;
            if placement != Placement::SameRun && self.rules.follows_stock() {
                if entered.start < entered.end {
                    *run_ends = true;
                    break;
                }
                self.close_stock_run();
            }
            entered.end += 1;
        }
        Ok(())
    }

    pub fn close_stock_run(&mut self) {
        if self.rules.follows_stock() {
            self.seal();
            self.shelf.open_run += 1;
        }
    }

    pub fn return_active(&mut self, buffer: Buffer, full: bool) {
        self.intake.return_active(buffer);
        if full || self.intake.active_is_too_large() {
            self.seal();
        }
    }

    pub fn seal(&mut self) {
        if let Some(buffer) = self.intake.end_active() {
            let stock_run = self.shelf.open_run;
            self.sealed.push_back(Sealed { buffer: Some(buffer), stock_run, in_order: false });
        }
    }

    /// Makes buffers no larger than `capacity` from now on, and empties those that are.
    pub fn set_capacity(&mut self, capacity: usize) {
        self.intake.set_capacity(capacity);
        if self.intake.active_is_too_large() {
            self.seal();
        }
    }

    /// Whether every sealed buffer is on the shelf, and nothing there is being worked on or due.
    pub fn is_at_rest(&self) -> bool {
        self.sealed.is_empty() && self.shelf.is_at_rest()
    }

    /// Changes when [`Self::next_step`] has made work for another thread as it went.
    pub fn epoch(&self) -> (usize, u64) {
        (self.shelved + self.sealed.len(), self.ledger.runs())
    }
}
