//! The native half of Spillway, which sorts and merges for Hadoop MapReduce.
//!
//! Java owns Hadoop's policy and resolves it into a spec; this crate owns the bytes. Every sorted
//! stream of records is a [`record::Run`], whether it comes from a buffer, a spill, a merge or a
//! fold. What only Java can do is behind the traits of [`host`], and only `jvm` knows of JNI.
//!
//! The modules stand here in layers, and each uses only the layers above it. ARCHITECTURE.md
//! follows a record through them.

pub mod base;

pub mod record;

pub mod host;

pub mod codec;
pub mod fold;
pub mod order;

pub mod io;

pub mod combine;
pub mod ifile;
pub mod merge;
pub mod spill;

pub mod sort;

pub mod buffer;
pub mod guess;

pub mod map;
pub mod reduce;

mod jvm;
