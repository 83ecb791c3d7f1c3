//! The start of a layout, and where it leaves each key.
//!
//! Its *spread* is how much the keys differ in the length that is left. A whole layout has none.

use super::evidence::{Evidence, Pair};
use crate::order::Field;
use crate::record::Padded;

/// What each halving of the spread adds to a score.
const HALVED_SPREAD: f32 = 12.0;

#[derive(Clone)]
pub struct Layout<'a> {
    pub fields: Vec<Field>,
    /// What is left of each key.
    pub rests: Vec<Padded<'a>>,
    /// The keys that no case has taken the rest of.
    pub open: Vec<usize>,
    pub undecided: Vec<Pair>,
    /// Apart from the spread.
    pub score: f32,
    /// The part of the score that is for verdicts which the gaps explain.
    pub gap_score: f32,
    /// What the spread takes off the score.
    spread_cost: f32,
}

impl<'a> Layout<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let rests = evidence.keys();
        let mut layout = Self {
            fields: Vec::new(),
            open: (0..rests.len()).collect(),
            rests,
            undecided: evidence.ordered.clone(),
            score: 0.0,
            gap_score: 0.0,
            spread_cost: 0.0,
        };
        layout.measure_spread();
        layout
    }

    pub fn total(&self) -> f32 {
        self.score - self.spread_cost
    }

    /// For comparing layouts that have come unequally far, of which the shorter has gaps to come.
    pub fn promise(&self) -> f32 {
        self.total() - self.gap_score
    }

    pub fn open_keys(&self, gap: usize) -> impl Iterator<Item = Padded<'a>> + Clone {
        self.open.iter().map(move |&key| self.rests[key].skip(gap))
    }

    pub fn varies_at(&self, gap: usize) -> bool {
        let mut bytes = self.open_keys(gap).map(|key| key.get().first());
        bytes.next().is_some_and(|first| bytes.any(|byte| byte != first))
    }

    pub fn advance(&mut self, gap: usize, field: &Field) -> Option<()> {
        if let Field::Choice(choice) = field {
            for case in choice.cases().iter().filter(|case| case.body == Field::Rest) {
                let has_tag =
                    |&key: &usize| self.rests[key].skip(gap).get().first() == Some(&case.tag);
                let (closed, open): (Vec<_>, _) = self.open.iter().copied().partition(has_tag);
                closed.iter().for_each(|&key| self.rests[key] = self.rests[key].first(0));
                self.open = open;
            }
        }
        for &key in &self.open {
            let rest = self.rests[key].skip(gap);
            self.rests[key] = rest.skip(Some(field.len(rest)).filter(|&len| len <= rest.len())?);
        }
        self.measure_spread();
        Some(())
    }

    fn measure_spread(&mut self) {
        let spread = spread(self.open_keys(0).map(Padded::len));
        self.spread_cost = HALVED_SPREAD * (1.0 + spread).log2();
    }
}

/// Whether the fields before the last fit every key, and leave as many bytes over in each.
pub fn is_exact(fields: &[Field], evidence: &Evidence) -> bool {
    let mut layout = Layout::new(evidence);
    fields[..fields.len() - 1].iter().all(|field| layout.advance(0, field).is_some())
        && layout.spread_cost == 0.0
}

/// The sum of the lengths' squared distances from their mean.
fn spread(lengths: impl Iterator<Item = usize>) -> f32 {
    let (count, sum, squares) = lengths
        .fold((0, 0, 0), |(count, sum, squares), len| (count + 1, sum + len, squares + len * len));
    (count * squares - sum * sum) as f32 / count.max(1) as f32
}
