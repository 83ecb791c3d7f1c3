//! The inputs that wait for the last merge, and which of them to merge while fetching goes on.

use super::budget::{Budget, SPILL_BLOCK};
use super::input::Input;
use super::segment::Segment;
use crate::merge::MAX_RUNS;
use crate::merge::passes::{self, Input as _};
use crate::record::END_OF_SEGMENT;
use crate::spill;

/// A merge from memory is not worth its time unless its spill has so many times less of a reader.
const LEAST_GAIN: usize = 4;

/// Some inputs, and what one merge of them would take.
#[derive(Default)]
struct Pile {
    inputs: Vec<Input>,
    reader_bytes: usize,
}

pub struct Backlog {
    pub budget: Budget,
    maps: usize,
    /// Of all segments so far, by which the rest are foreseen.
    commits: usize,
    committed_reader_bytes: usize,
    /// The segments that keep bins in memory, and their stored length.
    in_memory: Pile,
    stored: u64,
    in_files: Pile,
}

impl Backlog {
    pub fn new(budget: Budget, maps: usize) -> Self {
        let (in_memory, in_files) = (Pile::default(), Pile::default());
        Self { budget, maps, commits: 0, committed_reader_bytes: 0, in_memory, stored: 0, in_files }
    }

    pub fn commit(&mut self, segment: Segment) {
        self.commits += 1;
        if segment.raw_len != END_OF_SEGMENT.len() as u64 {
            let stored = segment.bytes_in_memory();
            let input = Input::Segment(segment);
            self.committed_reader_bytes += input.reader_bytes();
            self.stored += stored;
            if stored > 0 { self.in_memory.push(input) } else { self.in_files.push(input) }
        }
    }

    pub fn add_spill(&mut self, spill: Input) {
        self.in_files.push(spill);
    }

    pub fn early_merge_is_due(&self) -> bool {
        self.memory_is_due() || self.files_are_due()
    }

    /// If the last merge will not be able to take all segments, those that are merged straight from
    /// memory are written only once. The other half of that memory takes what arrives meanwhile.
    fn memory_is_due(&self) -> bool {
        let (pile, to_come) = (&self.in_memory, self.maps.saturating_sub(self.commits));
        let foreseen = self.committed_reader_bytes / self.commits.max(1) * to_come;
        let too_wide = pile.reader_bytes + self.in_files.reader_bytes + foreseen
            > self.budget.last_merge
            || pile.inputs.len() + self.in_files.inputs.len() + to_come > MAX_RUNS;
        let ripe = self.stored >= self.budget.for_segments() as u64 / 2
            || pile.reader_bytes >= self.budget.early_merge
            || pile.inputs.len() >= MAX_RUNS;
        let narrows = pile.reader_bytes >= LEAST_GAIN * spill::reader_bytes(SPILL_BLOCK);
        too_wide && ripe && narrows && pile.inputs.len() > 1
    }

    /// Only once a whole early merge would have to be made in the end, so that none is wasted.
    fn files_are_due(&self) -> bool {
        self.in_files.reader_bytes >= self.budget.last_merge + self.budget.early_merge
            || self.in_files.inputs.len() >= 2 * MAX_RUNS
    }

    /// The inputs of the early merge that is due, if one is.
    pub fn take_group(&mut self) -> Option<Vec<Input>> {
        if self.memory_is_due() {
            let mut taken = 0;
            let fitting = self.in_memory.inputs.iter().take_while(|input| {
                taken += input.reader_bytes();
                taken <= self.budget.early_merge
            });
            let count = fitting.count().clamp(2, MAX_RUNS);
            let group = self.in_memory.take(0..count);
            self.stored -= group.iter().map(Input::bytes_in_memory).sum::<u64>();
            return Some(group);
        }
        let inputs = self.files_are_due().then_some(&self.in_files.inputs)?;
        let group = passes::next_group(inputs, self.budget.early_merge)?;
        Some(self.in_files.take(group))
    }

    /// In the order of their maps, so that equal keys come in that order too.
    pub fn take_all(&mut self) -> Vec<Input> {
        let mut inputs = std::mem::take(&mut self.in_files).inputs;
        inputs.extend(std::mem::take(&mut self.in_memory).inputs);
        inputs.sort_by_key(Input::map);
        inputs
    }
}

impl Pile {
    fn push(&mut self, input: Input) {
        self.reader_bytes += input.reader_bytes();
        self.inputs.push(input);
    }

    fn take(&mut self, range: std::ops::Range<usize>) -> Vec<Input> {
        let group: Vec<Input> = self.inputs.drain(range).collect();
        self.reader_bytes -= group.iter().map(Input::reader_bytes).sum::<usize>();
        group
    }
}
