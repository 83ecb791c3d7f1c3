//! The native half of Spillway, a map output collector for Hadoop MapReduce.
//!
//! Java owns Hadoop's policy and resolves it into a [`plan::Plan`]; this crate owns the bytes.
//!
//! ```text
//! batch -> buffer [group, fold] -> sort -+-> [fold | combine] -> pipe -+-> spill
//!                       spills -> merge -+                             +-> codec -> output
//! ```
//!
//! Every sorted stream of records is a [`run::Run`], whether it comes from a buffer, a spill, a
//! merge or a fold. [`collector`] decides which of two threads takes each step. What only Java can
//! do is behind [`host::Host`], and only `jvm` knows of JNI. ARCHITECTURE.md has the whole story.

pub mod batch;
pub mod buffer;
mod cipher;
mod codec;
pub mod collector;
mod combine;
pub mod cursor;
pub mod error;
mod file;
pub mod fold;
pub mod host;
mod jvm;
mod ledger;
mod memory;
pub mod merge;
pub mod order;
mod output;
mod pipe;
pub mod plan;
mod prefetch;
pub mod record;
pub mod run;
mod sink;
mod sort;
pub mod spill;
mod task;
pub mod vint;
