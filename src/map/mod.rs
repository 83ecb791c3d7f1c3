//! The map side: one task's collector.
//!
//! ```text
//! batch -> buffer [group, fold] -> sort -> piece -+-> parking or spill -+-> merge -> output
//!                                                 +---------------------+
//! ```

mod budget;
mod collector;
mod finish;
mod intake;
mod large;
mod ledger;
mod ordering;
mod piece;
mod rewriter;
mod rules;
mod schedule;
mod shelf;
mod spec;

use std::path::PathBuf;
use std::sync::Arc;

pub use collector::Collector;
pub use ledger::{Ledger, Placement};
pub use schedule::{Step, Thread};
pub use spec::{Combining, MapSpec, Memory, Stock};

use crate::base::Result;
use crate::host::{Combiner, Comparator, Compressor, Files, Heap, Supervisor};

/// What only a map task asks of the host.
pub trait MapTask: Send + Sync {
    fn count_spilled(&self, records: u64) -> Result<()>;

    fn count_folded(&self, input: u64, output: u64) -> Result<()>;

    /// The final merge starts, and will read `to_read` bytes from disk. `size` is an upper estimate
    /// of the output's.
    fn start_output(&self, size: u64, to_read: u64) -> Result<PathBuf>;
}

/// The job's comparator, combiner and codec are present where the spec calls them back.
pub struct MapHost {
    pub supervisor: Arc<Supervisor>,
    pub task: Arc<dyn MapTask>,
    pub files: Arc<dyn Files>,
    pub heap: Arc<dyn Heap>,
    pub comparator: Option<Arc<dyn Comparator>>,
    pub combiner: Option<Arc<dyn Combiner>>,
    pub compressor: Option<Arc<dyn Compressor>>,
}
