//! The memory in which spills are parked: chunks of native memory, then chunks of the host's heap.

use std::io::Write;
use std::sync::{Arc, Mutex, Weak};

use memmap2::{MmapMut, MmapOptions};

use super::parts::{Part, Place, SharedPart};
use crate::base::{Error, Result, lock};
use crate::host::{Chunk, Files, Heap};
use crate::io::file::{PRIVATE, TaskFile};

/// Bytes of each kind of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub native: usize,
    pub heap: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Native,
    Heap,
}

/// The chunks of one kind.
#[derive(Default)]
struct Pool {
    limit: usize,
    /// The free ones included.
    held: usize,
    peak: usize,
    free: Vec<Box<dyn Chunk>>,
}

pub struct Parking {
    chunk_size: usize,
    heap: Arc<dyn Heap>,
    pools: [Mutex<Pool>; 2],
    parts: Mutex<Vec<Weak<Mutex<Part>>>>,
}

/// A chunk that returns to its pool with this value.
pub struct Space {
    chunk: Option<Box<dyn Chunk>>,
    kind: Kind,
    parking: Arc<Parking>,
}

impl Parking {
    /// Takes no memory until something is parked.
    pub fn new(limits: Limits, chunk_size: usize, heap: Arc<dyn Heap>) -> Arc<Self> {
        let pool = |bytes| Mutex::new(Pool { limit: bytes / chunk_size, ..Pool::default() });
        let pools = [pool(limits.native), pool(limits.heap)];
        Arc::new(Self { chunk_size, heap, pools, parts: Mutex::default() })
    }

    /// How many more bytes it would take, if the heap does not refuse them.
    pub fn room(&self) -> usize {
        let room = self.each(|pool| (pool.limit + pool.free.len()).saturating_sub(pool.held));
        room.native + room.heap
    }

    pub fn held(&self) -> Limits {
        self.each(|pool| pool.held)
    }

    pub fn peak(&self) -> Limits {
        self.each(|pool| pool.peak)
    }

    /// Gives back the chunks that hold nothing.
    pub fn trim(&self) {
        for pool in &self.pools {
            let mut pool = lock(pool);
            pool.held -= pool.free.len();
            pool.free.clear();
        }
    }

    /// What is parked beyond the new limits moves to the other kind of memory or, failing that, to
    /// files. Returns the number of bytes written to those.
    pub fn set_limits(self: &Arc<Self>, limits: Limits, files: &dyn Files) -> Result<u64> {
        lock(self.pool(Kind::Native)).limit = limits.native / self.chunk_size;
        lock(self.pool(Kind::Heap)).limit = limits.heap / self.chunk_size;
        if !self.is_over(Kind::Native) && !self.is_over(Kind::Heap) {
            return Ok(0);
        }
        self.trim();
        let parts = lock(&self.parts).clone();
        let (mut bytes, mut written) = (vec![0; self.chunk_size], 0);
        for part in parts.iter().filter_map(Weak::upgrade) {
            let part = &mut *lock(&part);
            let Place::Parked(old) = &part.place else { continue };
            if part.growing || !self.is_over(old.kind) {
                continue;
            }
            let bytes = &mut bytes[..part.len];
            old.read(0, bytes)?;
            part.place = match self.take()? {
                Some(mut space) => space.write(0, bytes).map(|()| Place::Parked(space))?,
                None => {
                    let path = files.spill_path(part.len as u64)?;
                    let (name, mut file) = TaskFile::create(path, PRIVATE)?;
                    file.write_all(bytes).map_err(Error::io("write", &name.path))?;
                    written += part.len as u64;
                    Place::File(name)
                }
            };
        }
        Ok(written)
    }

    /// An empty part and its capacity, if there is room.
    pub(super) fn new_part(self: &Arc<Self>) -> Result<Option<(SharedPart, usize)>> {
        let Some(space) = self.take()? else { return Ok(None) };
        let part = Part { place: Place::Parked(space), len: 0, growing: true };
        let part = Arc::new(Mutex::new(part));
        let mut parts = lock(&self.parts);
        parts.retain(|part| part.strong_count() > 0);
        parts.push(Arc::downgrade(&part));
        Ok(Some((part, self.chunk_size)))
    }

    fn take(self: &Arc<Self>) -> Result<Option<Space>> {
        for kind in [Kind::Native, Kind::Heap] {
            let mut pool = lock(self.pool(kind));
            let mut chunk = pool.free.pop();
            if chunk.is_none() && pool.held < pool.limit {
                chunk = match kind {
                    Kind::Native => native_chunk(self.chunk_size),
                    Kind::Heap => self.heap.allocate(self.chunk_size)?,
                };
                pool.held += usize::from(chunk.is_some());
                pool.peak = pool.peak.max(pool.held);
                if chunk.is_none() {
                    // Each refusal costs the host a full collection.
                    pool.limit = pool.held;
                }
            }
            if chunk.is_some() {
                return Ok(Some(Space { chunk, kind, parking: self.clone() }));
            }
        }
        Ok(None)
    }

    fn pool(&self, kind: Kind) -> &Mutex<Pool> {
        &self.pools[kind as usize]
    }

    fn is_over(&self, kind: Kind) -> bool {
        let pool = lock(self.pool(kind));
        pool.held > pool.limit
    }

    fn each(&self, chunks: impl Fn(&Pool) -> usize) -> Limits {
        let bytes = |kind| chunks(&lock(self.pool(kind))) * self.chunk_size;
        Limits { native: bytes(Kind::Native), heap: bytes(Kind::Heap) }
    }
}

impl Space {
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.chunk.as_mut().map_or(Err(Error::Stopped), |chunk| chunk.write(offset, bytes))
    }

    pub fn read(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        self.chunk.as_ref().map_or(Err(Error::Stopped), |chunk| chunk.read(offset, out))
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        let mut pool = lock(self.parking.pool(self.kind));
        if pool.held > pool.limit {
            pool.held -= 1;
        } else {
            pool.free.extend(self.chunk.take());
        }
    }
}

/// A map of its own, since the allocator might keep the pages of one that is dropped.
fn native_chunk(size: usize) -> Option<Box<dyn Chunk>> {
    Some(Box::new(MmapOptions::new().len(size).populate().map_anon().ok()?))
}

impl Chunk for MmapMut {
    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        self[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self[offset..][..out.len()]);
        Ok(())
    }
}
