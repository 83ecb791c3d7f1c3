//! What happens to a run's records on their way to a file.

mod callback;
pub mod series;

pub use callback::Callback;

use crate::base::Result;
use crate::fold::{Fold, Folded};
use crate::io::sink::Sink;
use crate::record::BoxedRun;

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    Copy,
    Fold(Fold),
    /// The job's combiner runs on each partition that has records.
    Combine,
    /// It runs on every partition, as in stock's final merge.
    CombineAll,
}

impl Pass {
    pub fn calls_back(self) -> bool {
        matches!(self, Self::Combine | Self::CombineAll)
    }

    /// Gives the sink all of `run`, which has `records`. Returns how many the sink got.
    pub fn apply(
        self,
        mut run: BoxedRun,
        records: u64,
        callback: Option<&Callback>,
        sink: &mut Sink,
    ) -> Result<u64> {
        match (self, callback) {
            (Self::Fold(fold), _) => {
                let mut folded = Folded::new(run, fold);
                sink.copy_run(&mut folded)?;
                Ok(folded.records)
            }
            (Self::Combine, Some(callback)) => callback.combine(&mut *run, false, sink),
            (Self::CombineAll, Some(callback)) => callback.combine(&mut *run, true, sink),
            _ => sink.copy_run(&mut *run).map(|()| records),
        }
    }
}
