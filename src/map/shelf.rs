//! The pieces that wait for the final merge, and where each should go when its buffer is needed.
//! Nothing here blocks. Pieces are kept oldest first, which is how identical keys stay in emit order.

use std::collections::VecDeque;

use super::piece::Piece;
use super::rules::Rules;
use crate::merge::passes::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Parking,
    Disk,
}

/// Work that takes pieces off the shelf, and brings one back.
pub struct Rewrite {
    pub pieces: Vec<Piece>,
    pub target: Target,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Frees one buffer.
    Store,
    /// Merges the parked pieces that were at this place among the stored ones.
    Unpark(usize),
    /// Combines one of stock's runs.
    Combine,
}

/// What the choice of a target depends on.
#[derive(Clone, Copy)]
pub struct Need {
    /// Whether the mapper is held up, or memory has to be given back.
    pub urgent: bool,
    pub stock_has_spilled: bool,
    /// Whether stock's run ends before the active buffer is half full.
    pub stock_spills_soon: bool,
    /// Whether several pieces may be merged now, which can take the job's comparator.
    pub may_merge: bool,
    pub parking_room: u64,
    pub merge_width: usize,
}

pub struct Shelf {
    rules: Rules,
    /// Whether small spills, which compress and fold less well than stock's, are to be avoided.
    wants_large_spills: bool,
    /// Stock's runs, combined. Only a combiner that follows stock has any.
    combined: Vec<Piece>,
    stored: Vec<Piece>,
    buffered: VecDeque<Piece>,
    /// The run that stock would be collecting.
    pub open_run: u64,
    /// Which of stock's runs a thread is storing a piece of.
    storing: Option<u64>,
    combining: bool,
}

impl Shelf {
    pub fn new(rules: Rules, disk_is_limited: bool) -> Self {
        Self {
            rules,
            wants_large_spills: disk_is_limited || rules.exact_fold().is_some(),
            combined: Vec::new(),
            stored: Vec::new(),
            buffered: VecDeque::new(),
            open_run: 0,
            storing: None,
            combining: false,
        }
    }

    pub fn add_buffered(&mut self, piece: Piece) {
        self.buffered.push_back(piece);
    }

    /// For a piece that never was in a buffer. No older one may be.
    pub fn add_stored(&mut self, piece: Piece) {
        let is_stock_run = piece.oversized && self.rules.follows_stock();
        if is_stock_run { self.combined.push(piece) } else { self.stored.push(piece) }
    }

    pub fn holds_buffers(&self) -> bool {
        !self.buffered.is_empty()
    }

    pub fn holds_buffer_larger_than(&self, capacity: usize) -> bool {
        self.buffered.iter().any(|piece| piece.is_larger_than(capacity))
    }

    /// Whether no thread has pieces, and none of stock's runs waits to be combined.
    pub fn is_at_rest(&self) -> bool {
        self.storing.is_none() && !self.combining && self.oldest_closed_run().is_none()
    }

    fn oldest_closed_run(&self) -> Option<u64> {
        let oldest = self.stored.first().into_iter().chain(self.buffered.front());
        oldest.map(|piece| piece.stock_run).min().filter(|&run| run < self.open_run)
    }

    /// All the pieces of stock's oldest run, if it is closed and older than `unsorted_run`.
    pub fn start_combining(&mut self, unsorted_run: Option<u64>) -> Option<Rewrite> {
        let run = self.oldest_closed_run().filter(|_| !self.combining)?;
        if [unsorted_run, self.storing].into_iter().flatten().any(|busy| busy <= run) {
            return None;
        }
        self.combining = true;
        let mut pieces: Vec<Piece> = self.stored.extract_if(.., |p| p.stock_run == run).collect();
        let buffered = self.buffered.iter().take_while(|piece| piece.stock_run == run).count();
        pieces.extend(self.buffered.drain(..buffered));
        Some(Rewrite { pieces, target: Target::Disk, purpose: Purpose::Combine })
    }

    /// Work that frees a buffer, or the parking that it takes to do so.
    pub fn start_storing(&mut self, need: Need) -> Option<Rewrite> {
        if self.storing.is_some() {
            return None;
        }
        // The buffers of a closed run come free when it is combined.
        let at = self.buffered.iter().position(|piece| piece.stock_run == self.open_run)?;
        let fits = self.buffered[at].size() <= need.parking_room;
        let target = if self.rules.follows_stock() || !need.stock_has_spilled {
            // Stock holds these records in memory, so only as a last resort do they go to disk.
            let last_resort = need.urgent && self.is_at_rest();
            if !fits && !last_resort {
                return None;
            }
            // Fresh heap costs more than the page cache, whose pages the output uses again.
            let disk_is_next = !self.rules.follows_stock() && !self.wants_large_spills;
            if disk_is_next && need.stock_spills_soon && !need.urgent {
                return None;
            }
            Target::Parking
        } else if !self.wants_large_spills && self.stored.len() < need.merge_width / 2 {
            Target::Disk
        } else if fits {
            Target::Parking
        } else if self.stored.iter().any(|piece| !piece.is_on_disk()) {
            return need.may_merge.then(|| self.start_unparking());
        } else {
            Target::Disk
        };
        self.storing = Some(self.open_run);
        let pieces = self.buffered.remove(at).into_iter().collect();
        Some(Rewrite { pieces, target, purpose: Purpose::Store })
    }

    /// Merges parked neighbours into one spill that is about as large as stock's.
    fn start_unparking(&mut self) -> Rewrite {
        let start = self.stored.iter().take_while(|piece| piece.is_on_disk()).count();
        let count = self.stored[start..].iter().take_while(|piece| !piece.is_on_disk()).count();
        let mut pieces: Vec<Piece> = self.stored.drain(start..start + count).collect();
        if start == self.stored.len() {
            pieces.extend(self.buffered.pop_front());
        }
        self.storing = Some(self.open_run);
        Rewrite { pieces, target: Target::Disk, purpose: Purpose::Unpark(start) }
    }

    pub fn finish_rewrite(&mut self, purpose: Purpose, piece: Piece) {
        match purpose {
            Purpose::Store => self.stored.push(piece),
            Purpose::Unpark(place) => self.stored.insert(place, piece),
            Purpose::Combine => self.combined.push(piece),
        }
        if purpose == Purpose::Combine { self.combining = false } else { self.storing = None }
    }

    /// Stock's combined runs, and all other pieces.
    pub fn take_all(&mut self) -> (Vec<Piece>, Vec<Piece>) {
        let others = self.stored.drain(..).chain(self.buffered.drain(..)).collect();
        (std::mem::take(&mut self.combined), others)
    }
}
