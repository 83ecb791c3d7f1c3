//! What every layer needs: errors, cancelling, locks, clocks and facts about the machine.

mod cancel;
mod clock;
mod error;
pub mod prefetch;
pub mod process;
mod sync;

pub use cancel::Cancel;
pub use clock::Clock;
pub use error::{Error, Result};
pub use sync::{Wake, Watched, lock};

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
