//! Brings buffers and merges into the job's order, by whichever route is open.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::base::{Error, Result, lock};
use crate::buffer::Buffer;
use crate::guess::{self, Checked, Guesser};
use crate::host::Comparator;
use crate::merge::{self, Route};
use crate::order::{Order, OrderSpec};
use crate::record::{BoxedRun, WINDOW};

pub enum Ordering {
    Known(Arc<Order>),
    Unknown(Box<Unknown>),
}

pub struct Unknown {
    guesser: Guesser,
    comparator: Arc<dyn Comparator>,
    /// The guess that the first buffer passed with.
    first_passed: Mutex<Option<Arc<Order>>>,
    sorted_in_host: AtomicBool,
}

impl Ordering {
    pub fn new(spec: OrderSpec, comparator: Option<Arc<dyn Comparator>>) -> Result<Self> {
        let order = spec.order.validated()?;
        if spec.known {
            return Ok(Self::Known(Arc::new(order)));
        }
        Ok(Self::Unknown(Box::new(Unknown {
            guesser: Guesser::new(order),
            comparator: comparator.ok_or(Error::Malformed("key order"))?,
            first_passed: Mutex::default(),
            sorted_in_host: AtomicBool::new(false),
        })))
    }

    /// The job's order, or the present guess at it.
    pub fn native(&self) -> Option<Arc<Order>> {
        match self {
            Self::Known(order) => Some(order.clone()),
            Self::Unknown(unknown) => unknown.guesser.guess(),
        }
    }

    pub fn route(&self) -> Route {
        match self {
            Self::Known(_) => Route::Known,
            Self::Unknown(unknown) if unknown.sorted_in_host.load(Relaxed) => Route::Comparator,
            Self::Unknown(unknown) if unknown.guesser.guess().is_some() => Route::Guessed,
            Self::Unknown(_) => Route::Comparator,
        }
    }

    pub fn make_first_guess(&self, buffer: &Buffer) -> Result<()> {
        let Self::Unknown(unknown) = self else { return Ok(()) };
        unknown.guesser.start(&buffer.sample(guess::SAMPLE), &*unknown.comparator)
    }

    /// Has the comparator check the order of a buffer or, with no guess, supply it. Returns false
    /// if that refuted the guess, and the buffer has to be sorted again.
    pub fn check(&self, buffer: &mut Buffer) -> Result<bool> {
        let Self::Unknown(unknown) = self else { return Ok(true) };
        let comparator = &*unknown.comparator;
        let Some(guess) = unknown.guesser.guess() else {
            unknown.sorted_in_host.store(true, Relaxed);
            return buffer.sort_in_host(comparator).map(|()| true);
        };
        buffer.sort(&guess);
        if let Some((keys, signs)) = guess::first_disorder(buffer.sorted_keys(), comparator)? {
            unknown.guesser.refute(&keys, &signs);
            return Ok(false);
        }
        lock(&unknown.first_passed).get_or_insert(guess);
        Ok(true)
    }

    /// Hands `write` the merge of the runs that `open` gives, which it may consume if told so.
    /// Unless `may_repeat`, `write` is called once, and never sees an order that is unchecked.
    pub fn merge<'a, T>(
        &self,
        open: impl Fn(bool) -> Result<Vec<BoxedRun<'a>>>,
        may_repeat: bool,
        write: impl Fn(BoxedRun<'a>) -> Result<T>,
    ) -> Result<T> {
        let unknown = match self {
            Self::Known(order) => return write(merge::by_order(open(true)?, order)),
            Self::Unknown(unknown) => unknown,
        };
        if let Some(guess) = unknown.guesser.guess() {
            let mut checked =
                Checked::new(merge::by_order(open(false)?, &guess), unknown.comparator.clone());
            if !unknown.sorted_all_by(&guess) {
                checked = checked.with_ties_by(guess.clone());
            }
            let outcome = if may_repeat {
                write(Box::new(checked))
            } else {
                // Two native merges and a check cost less than one merge by the comparator.
                drain(Box::new(checked)).and_then(|()| write(merge::by_order(open(true)?, &guess)))
            };
            match outcome {
                Err(Error::WrongGuess) => unknown.guesser.give_up(),
                outcome => return outcome,
            }
        }
        write(merge::in_host(open(true)?, unknown.comparator.clone()))
    }
}

impl Unknown {
    fn sorted_all_by(&self, guess: &Arc<Order>) -> bool {
        let is_the_first =
            lock(&self.first_passed).as_ref().is_some_and(|it| Arc::ptr_eq(it, guess));
        is_the_first && !self.sorted_in_host.load(Relaxed)
    }
}

fn drain(mut run: BoxedRun) -> Result<()> {
    let mut bytes = vec![0; WINDOW];
    while run.next_partition()?.is_some() {
        while run.read(&mut bytes)? > 0 {}
    }
    Ok(())
}
