//! The one error type. `jvm` turns it into an `IOException`.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("Checksum error in spill {} or the part before it: it is {damage}; check that disk", path.display())]
    DamagedSpill { path: PathBuf, damage: &'static str },
    #[error("cannot read the output of map {map}: {source}")]
    Segment { map: u32, source: io::Error },
    #[error("cannot reserve {0} bytes of native memory; lower mapreduce.task.io.sort.mb")]
    OutOfMemory(usize),
    #[error(
        "Too many spill files got created, control it with \
         mapreduce.task.spill.files.count.limit, current value: {limit}, current spill count: {spills}"
    )]
    TooManySpills { limit: u64, spills: u64 },
    #[error("cannot compress intermediate data: {0}")]
    Codec(String),
    #[error("cannot encrypt intermediate data: {0}")]
    Cipher(String),
    #[error("the jar and the library disagree about a spec: {0}")]
    Spec(#[from] serde_json::Error),
    #[error("malformed {0}")]
    Malformed(&'static str),
    /// The job's comparator rejected a merge by a guessed order. The merge is done again.
    #[error("the guessed key order is wrong")]
    WrongGuess,
    /// Another thread failed, or the task was closed.
    #[error("the task was stopped")]
    Stopped,
    /// What the host threw, to be thrown again unchanged.
    #[error("a callback failed")]
    Host(Box<dyn Any + Send>),
    #[error("internal error in Spillway: {0}; set spillway.mode=off to get past it")]
    Internal(String),
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }

    pub(crate) fn codec(cause: impl std::fmt::Debug) -> Self {
        Self::Codec(format!("{cause:?}"))
    }

    pub(crate) fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
        Self::Internal(text.unwrap_or("panic").to_owned())
    }
}
