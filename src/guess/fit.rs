//! Fits an [`Order`] to comparisons that the job's comparator made.

use std::cmp::Ordering;

use crate::order::{Columns, Field, Order, Reading, Term};
use crate::record::{Keys, Padded};

/// The comparisons that are kept from each lesson, in each direction, and the longest key in one.
const PAIRS_PER_LESSON: usize = 256;
const LONGEST_KEY: usize = 512;

/// What people join the parts of a `Text` key with.
const SEPARATORS: &[u8] = b"\t,:|#;_ -/\x01";
const MAX_COLUMNS: usize = 6;

/// Pairs of keys of which the comparator put the first below the second.
#[derive(Default)]
pub struct Evidence {
    pairs: Vec<[Vec<u8>; 2]>,
}

impl Evidence {
    /// `signs` compares each key with the next.
    pub fn learn(&mut self, keys: &Keys, signs: &[i32]) {
        for (sign, lower, upper) in [(1, 1, 0), (-1, 0, 1)] {
            let pairs = (0..signs.len())
                .filter(|&at| signs[at].signum() == sign)
                .map(|at| [keys.get(at + lower), keys.get(at + upper)])
                .filter(|pair| pair.iter().all(|key| key.len() <= LONGEST_KEY));
            self.pairs.extend(pairs.take(PAIRS_PER_LESSON).map(|pair| pair.map(<[u8]>::to_vec)));
        }
    }

    /// An order over these fields that agrees with every pair, if there is one.
    ///
    /// A term can come next if it gets none of the undecided pairs wrong, and taking any such term
    /// never rules out a fit. The one that decides most is the likeliest to be the real one.
    pub fn fit(&self, fields: &[Field]) -> Option<Order> {
        let mut candidates = Vec::new();
        for term in self.ascending_terms(fields) {
            let verdicts = self.verdicts(fields, term);
            let reversed = verdicts.iter().map(|verdict| verdict.reverse()).collect();
            candidates.extend([(term, verdicts), (Term { descending: true, ..term }, reversed)]);
        }
        let mut undecided: Vec<usize> = (0..self.pairs.len()).collect();
        let mut terms = Vec::new();
        while !undecided.is_empty() {
            let count = |verdicts: &[Ordering], wanted| {
                undecided.iter().filter(|&&pair| verdicts[pair] == wanted).count()
            };
            let (left, (term, verdicts)) = candidates
                .iter()
                .filter(|(_, verdicts)| count(verdicts, Ordering::Greater) == 0)
                .map(|candidate| (count(&candidate.1, Ordering::Equal), candidate))
                .min_by_key(|(left, _)| *left)?;
            if left == undecided.len() {
                return None;
            }
            undecided.retain(|&pair| verdicts[pair].is_eq());
            terms.push(*term);
        }
        // Fields that no pair needed most likely break ties in the order in which they are written.
        let unused = (0..fields.len()).filter(|&field| terms.iter().all(|t| t.field != field));
        let unused: Vec<Term> = unused.map(Term::natural).collect();
        terms.extend(unused);
        Some(Order { fields: fields.to_vec(), terms })
    }

    /// Plainest first, since the first of equally good terms is taken.
    fn ascending_terms(&self, fields: &[Field]) -> Vec<Term> {
        let all = (0..fields.len()).map(Term::natural);
        let mut terms: Vec<Term> = all.clone().collect();
        terms.extend(all.clone().map(|term| Term { reading: Reading::Raw, ..term }));
        for term in all.filter(|term| fields[term.field].is_string()) {
            let spans = [None].into_iter().chain(self.columns(fields, term.field).map(Some));
            for columns in spans {
                let readings = [Reading::Natural, Reading::CaseFolded, Reading::Decimal];
                let variants = readings.map(|reading| Term { reading, columns, ..term });
                terms.extend(variants.into_iter().filter(|variant| *variant != term));
            }
        }
        terms
    }

    /// The single columns that a string field has in every key.
    fn columns(&self, fields: &[Field], field: usize) -> impl Iterator<Item = Columns> {
        SEPARATORS.iter().flat_map(move |&separator| {
            let counts = self.pairs.iter().flatten().map(|key| {
                let key = Padded::new(key, key.len());
                let rest =
                    fields[..field].iter().fold(key, |key, skipped| key.skip(skipped.len(key)));
                let text = fields[field].content(rest.first(fields[field].len(rest))).get();
                text.split(|&byte| byte == separator).count()
            });
            let count = counts.min().filter(|&count| count > 1).unwrap_or(0).min(MAX_COLUMNS);
            (1..=count).map(move |at| Columns {
                separator,
                first: at,
                first_byte: 1,
                last: Some(at),
                last_byte: None,
            })
        })
    }

    fn verdicts(&self, fields: &[Field], term: Term) -> Vec<Ordering> {
        let order = Order { fields: fields.to_vec(), terms: vec![term] };
        let mut normalized = [Vec::new(), Vec::new()];
        let compare = |pair: &[Vec<u8>; 2]| {
            for (key, out) in pair.iter().zip(&mut normalized) {
                order.normalize(Padded::new(key, key.len()), out);
            }
            normalized[0].cmp(&normalized[1])
        };
        self.pairs.iter().map(compare).collect()
    }
}
