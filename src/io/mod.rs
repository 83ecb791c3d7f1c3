//! How bytes reach files: a sink cuts a run into blocks, and a pipe packs and writes them.

pub mod cipher;
mod crew;
pub mod file;
pub mod pipe;
pub mod sink;

pub use crew::Crew;
