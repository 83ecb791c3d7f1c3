//! Map output and its index, in Hadoop's formats.
//!
//! ```text
//! segment            codec(records, FF FF) | CRC-32 of that
//! encrypted segment  its offset: i64 | IV | cipher(segment)
//! index              (offset, raw length, stored length: i64)... | CRC-32 of that: i64
//! ```

mod reader;
mod writer;

pub use reader::SegmentRun;
pub use writer::{OUTPUT_BLOCK, Output, OutputFormat};
