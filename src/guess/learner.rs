//! Turns the comparator's verdicts into guesses, within a fixed amount of work.

use std::cmp::Reverse;

use super::evidence::{Evidence, Judge};
use super::layout::is_exact;
use super::search::Search;
use super::terms;
use crate::base::Result;
use crate::host::{Comparator, THREW};
use crate::order::sort_key::common_prefix;
use crate::order::{Field, Order};
use crate::record::Keys;

/// The first evidence is a chain of pairs: any, the closest, and those of each length.
const PAIRS_OF_EACH_KIND: usize = 24;

/// What is kept of a failed check. A wrong term survives each pair by an even chance at best.
const FAILED_PAIRS: usize = 24;
const PASSED_PAIRS: usize = 8;

/// A guess is tried on the sample so many times at most, where being wrong costs little.
const REHEARSALS: usize = 8;

/// A narrow search finds most layouts. A broad one follows if no terms fit those.
const BREADTHS: [usize; 2] = [6, 32];

/// In fields read, of which a hundred million take about a second. A fit has the first amount to
/// find layouts and as much again for their terms, and a task has the second for all its fits.
const WORK_PER_SEARCH: usize = 1_500_000;
const WORK_PER_TASK: usize = 16_000_000;

#[derive(Default)]
pub struct Learner {
    /// With terms, the first guess. Without, fields that the keys are likely to hold.
    hint: Order,
    evidence: Evidence,
    judge: Judge,
    /// The layout that the last guess was fitted to.
    layout: Option<Vec<Field>>,
}

impl Learner {
    pub fn new(hint: Order) -> Self {
        Self { hint, ..Self::default() }
    }

    /// An order that sorts `sample` as the comparator does, if one is found.
    pub fn first_guess(
        &mut self,
        sample: &Keys,
        comparator: &dyn Comparator,
    ) -> Result<Option<Order>> {
        let mut distinct: Vec<&[u8]> = (0..sample.count()).map(|at| sample.get(at)).collect();
        distinct.sort_unstable();
        distinct.dedup();
        if distinct.len() < 2 {
            // Identical keys say nothing, so any guess is as good as another.
            return Ok(Some(self.hinted().unwrap_or_else(Order::bytewise)));
        }
        let chain = chain(&distinct);
        let signs = comparator.compare_neighbours(&chain)?;
        if signs.contains(&THREW) {
            return Ok(None);
        }
        self.evidence.keep(&chain, &signs, chain.count(), |_| true);
        let mut guess = self.hinted().or_else(|| self.fit());
        for _ in 0..REHEARSALS {
            let Some(order) = &guess else { break };
            let sorted = sorted(&distinct, order);
            let signs = comparator.compare_neighbours(&sorted)?;
            if signs.iter().all(|&sign| sign <= 0) {
                return Ok(guess);
            }
            guess = self.next_guess(order, &sorted, &signs);
        }
        Ok(None)
    }

    /// A guess that does better than `refuted`, given how the comparator found each of `keys`
    /// beside the next.
    pub fn next_guess(&mut self, refuted: &Order, keys: &Keys, signs: &[i32]) -> Option<Order> {
        if signs.contains(&THREW) {
            return None;
        }
        let guessed: Vec<_> =
            (0..keys.count()).map(|at| refuted.normalized(keys.get(at))).collect();
        let is_right = |at: usize| guessed[at].cmp(&guessed[at + 1]) == signs[at].cmp(&0);
        self.evidence.keep(keys, signs, FAILED_PAIRS, |at| signs[at] != 0 && !is_right(at));
        self.evidence.keep(keys, signs, PASSED_PAIRS, |at| signs[at] != 0 && is_right(at));
        self.evidence.keep(keys, signs, PASSED_PAIRS, |at| signs[at] == 0);
        self.fit().filter(|guess| guess != refuted)
    }

    fn hinted(&self) -> Option<Order> {
        (!self.hint.terms.is_empty()).then(|| self.hint.clone())
    }

    fn fit(&mut self) -> Option<Order> {
        let known = self
            .layout
            .take()
            .or_else(|| self.hinted().map(|hint| [&hint.fields[..], &[Field::Rest]].concat()));
        let (exact, inexact) = known.into_iter().partition(|it| is_exact(it, &self.evidence));
        if let Some(guess) = self.fit_terms(exact) {
            return Some(guess);
        }
        for breadth in BREADTHS {
            let expected = if self.hint.terms.is_empty() { &self.hint.fields[..] } else { &[] };
            let work_limit = self.work_limit();
            let mut search = Search { expected, breadth, judge: &mut self.judge, work_limit };
            let layouts = search.run(&self.evidence);
            if let Some(guess) = self.fit_terms(layouts) {
                return Some(guess);
            }
        }
        self.fit_terms([inexact, vec![vec![Field::Rest]]].concat())
    }

    fn fit_terms(&mut self, layouts: Vec<Vec<Field>>) -> Option<Order> {
        let work_limit = self.work_limit();
        layouts.into_iter().find_map(|layout| {
            let guess = terms::fit(&layout, &self.evidence, &mut self.judge, work_limit)?;
            self.layout = Some(layout);
            Some(guess)
        })
    }

    fn work_limit(&self) -> usize {
        WORK_PER_TASK.min(self.judge.work + WORK_PER_SEARCH)
    }
}

/// Keys that start alike show the later terms, and the links between such pairs show the first.
/// `distinct` is in the order of its bytes.
fn chain(distinct: &[&[u8]]) -> Keys {
    /// Multiplying by 2^32 over the golden ratio sends neighbours far apart.
    const SCATTER: u32 = 0x9e37_79b9;
    let mut pairs: Vec<usize> = (0..distinct.len() - 1).collect();
    let scattered = |&at: &usize| (at as u32).wrapping_mul(SCATTER);
    pairs.sort_unstable_by_key(scattered);
    let mut chosen: Vec<usize> = pairs.iter().copied().take(PAIRS_OF_EACH_KIND).collect();
    pairs.sort_by_cached_key(|&at| Reverse(common_prefix(distinct[at], distinct[at + 1])));
    chosen.extend(pairs.iter().take(PAIRS_OF_EACH_KIND));
    // Keys with nulls, and others of a rare layout, stand out by their length.
    pairs.sort_by_key(|&at| distinct[at].len());
    pairs.dedup_by_key(|at| distinct[*at].len());
    chosen.extend(pairs.iter().step_by(pairs.len().div_ceil(PAIRS_OF_EACH_KIND)));
    chosen.sort_unstable_by_key(scattered);
    chosen.dedup();
    chosen.iter().flat_map(|&at| [distinct[at], distinct[at + 1]]).collect()
}

fn sorted(keys: &[&[u8]], order: &Order) -> Keys {
    let mut keys = keys.to_vec();
    keys.sort_by_cached_key(|key| order.normalized(key));
    keys.into_iter().collect()
}
