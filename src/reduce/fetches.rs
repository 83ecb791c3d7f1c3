//! The segments that fetchers are bringing in. None is seen by the merge until it is committed.
//!
//! An error here is the reducer's own trouble. What is wrong with a segment is a [`Verdict`],
//! which Java turns into a failed fetch, so that the map is run again.

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::segment::{Arrival, Segment};
use super::spec::ReduceSpec;
use super::store::Store;
use crate::base::{Error, KIB, Result, lock};
use crate::codec::Codec;
use crate::record::Run;
use crate::spill::Compression;

/// What is read at a time to check a segment: it stays in the second-level cache.
const CHECKED_AT_ONCE: u64 = 128 * KIB as u64;

pub type Verdict = std::result::Result<(), String>;

/// What the shuffle's header says of a segment.
#[derive(Clone, Copy)]
pub struct Header {
    pub map: u32,
    /// Without the checksum.
    pub stored_len: u64,
    pub raw_len: u64,
}

/// A fetch has a number, and one thread at a time.
pub struct Fetches {
    store: Arc<Store>,
    codec: Codec,
    repacking: Compression,
    tries_streams: bool,
    arriving: Mutex<HashMap<i32, Arrival>>,
    arrived: Mutex<HashMap<i32, Segment>>,
}

impl Fetches {
    pub fn new(spec: &ReduceSpec, store: Arc<Store>) -> Self {
        Self {
            store,
            codec: spec.codec,
            repacking: spec.spill_compression,
            tries_streams: spec.tries_streams,
            arriving: Mutex::default(),
            arrived: Mutex::default(),
        }
    }

    pub fn begin(&self, fetch: i32, header: Header) {
        lock(&self.arriving).insert(fetch, Arrival::new(header, self.codec, self.repacking));
    }

    /// `copy` fills its argument with the segment's next `len` bytes.
    pub fn append(
        &self,
        fetch: i32,
        len: usize,
        copy: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let mut arrival = self.take_arrival(fetch)?;
        arrival.append(&self.store, len, copy)?;
        lock(&self.arriving).insert(fetch, arrival);
        Ok(())
    }

    /// `crc` is the segment's own, unless the host has decoded the segment and so checked it.
    pub fn end(&self, fetch: i32, crc: Option<u32>) -> Result<Verdict> {
        let arrival = self.take_arrival(fetch)?;
        let segment = arrival.finish();
        if crc.is_some_and(|crc| crc != segment.crc) {
            return Ok(Err(format!("Checksum error in the output of map {}", segment.map)));
        }
        Ok(self.admit(fetch, segment))
    }

    /// Takes a segment where it lies, in a file that outlasts the task.
    pub fn end_in_place(&self, fetch: i32, path: PathBuf, at: u64, crc: u32) -> Result<Verdict> {
        let arrival = self.take_arrival(fetch)?;
        let extents = vec![self.store.borrow(path, at, arrival.announced)];
        let segment = Segment { extents, crc, ..arrival.finish() };
        let (map, mut stored) = (segment.map, segment.clone().into_stored());
        let read =
            |out: &mut [u8]| stored.read(out).map_err(|source| Error::Segment { map, source });
        Ok(drain(CHECKED_AT_ONCE, read).and_then(|()| self.admit(fetch, segment)))
    }

    fn take_arrival(&self, fetch: i32) -> Result<Arrival> {
        lock(&self.arriving).remove(&fetch).ok_or(Error::Malformed("fetch"))
    }

    fn admit(&self, fetch: i32, segment: Segment) -> Verdict {
        if self.tries_streams {
            let mut run = segment.clone().into_run().map_err(|error| error.to_string())?;
            drain(segment.raw_len, |out| run.read(out))?;
        }
        lock(&self.arrived).insert(fetch, segment);
        Ok(())
    }

    /// Forgets the fetch, and returns its segment if that was whole and sound.
    pub fn remove(&self, fetch: i32) -> Option<Segment> {
        let unfinished = lock(&self.arriving).remove(&fetch);
        drop(unfinished);
        lock(&self.arrived).remove(&fetch)
    }
}

fn drain(len: u64, mut read: impl FnMut(&mut [u8]) -> Result<usize>) -> Verdict {
    let mut buffer = vec![0; len.min(CHECKED_AT_ONCE) as usize];
    while read(&mut buffer).map_err(|error| error.to_string())? > 0 {}
    Ok(())
}
