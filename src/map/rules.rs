//! When a combiner runs. Every such decision is made here.
//!
//! An exact fold may run at any time. Any other combiner can tell how often it ran, so it runs once
//! on each run that stock would have spilled, and again only if stock's merge would run it.

use super::spec::Combining;
use crate::combine::Pass;
use crate::fold::Fold;

#[derive(Clone, Copy)]
pub struct Rules {
    combiner: Combining,
    min_spills: u64,
}

impl Rules {
    pub fn new(combiner: Combining, min_spills_for_combine: u64) -> Self {
        // Stock renames a lone spill, so it has no merge to combine in.
        Self { combiner, min_spills: min_spills_for_combine.max(2) }
    }

    /// The fold that may be applied to any records at any time.
    pub fn exact_fold(self) -> Option<Fold> {
        match self.combiner {
            Combining::Fold { fold } if fold.is_exact() => Some(fold),
            _ => None,
        }
    }

    /// Whether records have to be combined in stock's runs.
    pub fn follows_stock(self) -> bool {
        !matches!(self.combiner, Combining::None) && self.exact_fold().is_none()
    }

    /// For records that are rewritten where stock would not rewrite them.
    pub fn in_passing(self) -> Pass {
        self.exact_fold().map_or(Pass::Copy, Pass::Fold)
    }

    /// For records that are rewritten on their way to `pass`, which may be meant to spare them.
    pub fn ahead_of(self, pass: Pass) -> Pass {
        if matches!(pass, Pass::Copy) { pass } else { self.in_passing() }
    }

    /// For all the records of one of stock's runs.
    pub fn for_stock_run(self) -> Pass {
        match self.combiner {
            Combining::None => Pass::Copy,
            Combining::Fold { fold } => Pass::Fold(fold),
            Combining::Callback { .. } => Pass::Combine,
        }
    }

    /// For the final merge of runs that have had their own pass, where stock has made
    /// `stock_runs`. A record that is too large for stock's buffer is such a run, and has had none.
    pub fn for_stock_merge(self, stock_runs: u64) -> Pass {
        match self.for_stock_run() {
            _ if stock_runs < self.min_spills => Pass::Copy,
            Pass::Combine => Pass::CombineAll,
            pass => pass,
        }
    }

    /// Whether the final merge can give all records their pass at once. `oversized` tells whether
    /// one of them is too large for stock's buffer.
    pub fn one_pass_serves(self, stock_runs: u64, oversized: bool) -> bool {
        match self.combiner {
            Combining::None => true,
            _ if self.follows_stock() => stock_runs <= 1 && !oversized,
            _ => !oversized || stock_runs >= self.min_spills,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fold::{Op, Type};

    fn folding(kind: Type) -> Rules {
        Rules::new(Combining::Fold { fold: Fold { op: Op::Max, kind, start: 0 } }, 3)
    }

    #[test]
    fn only_an_exact_fold_runs_where_stock_would_not() {
        assert!(matches!(folding(Type::Int).in_passing(), Pass::Fold(_)));
        assert!(matches!(folding(Type::Float).in_passing(), Pass::Copy));
        assert!(folding(Type::Int).one_pass_serves(2, false));
        assert!(!folding(Type::Float).one_pass_serves(2, false));
    }

    #[test]
    fn an_oversized_record_is_combined_only_in_a_merge_that_stock_combines() {
        assert!(!folding(Type::Int).one_pass_serves(2, true));
        assert!(matches!(folding(Type::Int).for_stock_merge(2), Pass::Copy));
        assert!(folding(Type::Int).one_pass_serves(3, true));
    }

    #[test]
    fn a_lone_spill_is_never_combined_twice() {
        let rules = Rules::new(Combining::Callback { prefold: None }, 0);
        assert!(matches!(rules.for_stock_merge(1), Pass::Copy));
        assert!(matches!(rules.for_stock_merge(2), Pass::CombineAll));
    }
}
