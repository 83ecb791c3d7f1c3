//! Where fetched bytes wait for the merge: in bins of a few megabytes, each in memory or a file.
//!
//! Segments share bins, so a tiny one costs no file, and a long one spans many, so that what the
//! merge has read is soon deleted. A file is open only during a read or a write, so a merge of
//! any width takes one descriptor.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};

use memmap2::MmapMut;

use super::budget::Allowance;
use crate::base::{Error, Result, lock};
use crate::host::Files;
use crate::io::cipher::{self, Cipher, Iv};
use crate::io::file::{PRIVATE, TaskFile};

pub const BIN: usize = 4 << 20;

/// Some bytes of a bin, which lasts as long as any of its extents.
#[derive(Clone)]
pub struct Extent {
    bin: Arc<Bin>,
    pub start: u64,
    pub len: u64,
}

struct Bin {
    place: RwLock<BinPlace>,
    disk: Arc<Disk>,
}

enum BinPlace {
    Memory(MmapMut),
    File(BinFile),
    /// A bin that has left memory.
    Evicted(BinFile),
    /// A map's own output file, which is neither written nor deleted.
    Borrowed(PathBuf),
}

struct BinFile {
    file: TaskFile,
    iv: Option<Iv>,
}

struct Disk {
    files: Arc<dyn Files>,
    cipher_key: Option<Vec<u8>>,
    read: AtomicU64,
    written: AtomicU64,
}

pub struct Store {
    disk: Arc<Disk>,
    allowance: Arc<Allowance>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The part of the newest bin that has not been handed out.
    free: Option<Extent>,
    in_memory: Vec<Weak<Bin>>,
}

impl Store {
    pub fn new(
        files: Arc<dyn Files>,
        cipher_key: Option<Vec<u8>>,
        allowance: Arc<Allowance>,
    ) -> Self {
        let disk = Arc::new(Disk { files, cipher_key, read: 0.into(), written: 0.into() });
        Self { disk, allowance, state: Mutex::default() }
    }

    /// Room for `len` bytes, or for as many of them as one bin has left.
    pub fn allocate(&self, len: u64) -> Result<Extent> {
        let mut state = lock(&self.state);
        let mut extent = match state.free.take() {
            Some(free) => free,
            None => self.new_bin(&mut state)?,
        };
        if len < extent.len {
            state.free =
                Some(Extent { start: extent.start + len, len: extent.len - len, ..extent.clone() });
            extent.len = len;
        }
        Ok(extent)
    }

    fn new_bin(&self, state: &mut State) -> Result<Extent> {
        state.in_memory.retain(|bin| bin.strong_count() > 0);
        let held = BIN * state.in_memory.len();
        let fits = held + BIN <= self.allowance.budget(held).for_segments();
        let Some(memory) = fits.then(|| MmapMut::map_anon(BIN).ok()).flatten() else {
            return Ok(self.extent(BinPlace::File(self.disk.create()?), 0, BIN as u64));
        };
        let extent = self.extent(BinPlace::Memory(memory), 0, BIN as u64);
        state.in_memory.push(Arc::downgrade(&extent.bin));
        Ok(extent)
    }

    /// Bytes of a file that is already on this machine, and will stay while the task runs.
    pub fn borrow(&self, path: PathBuf, start: u64, len: u64) -> Extent {
        self.extent(BinPlace::Borrowed(path), start, len)
    }

    fn extent(&self, place: BinPlace, start: u64, len: u64) -> Extent {
        Extent {
            bin: Arc::new(Bin { place: RwLock::new(place), disk: self.disk.clone() }),
            start,
            len,
        }
    }

    /// Lets the newest bin go with its last segment.
    pub fn seal(&self) {
        lock(&self.state).free = None;
    }

    pub fn memory(&self) -> usize {
        BIN * lock(&self.state).in_memory.iter().filter(|bin| bin.strong_count() > 0).count()
    }

    /// Moves bins to files until at most `memory` is held. Only once all segments are in.
    pub fn shrink_to(&self, memory: usize) -> Result<()> {
        while self.memory() > memory {
            let Some(bin) = lock(&self.state).in_memory.pop() else { break };
            let Some(bin) = bin.upgrade() else { continue };
            let mut place = bin.place.write().unwrap_or_else(PoisonError::into_inner);
            if let BinPlace::Memory(bytes) = &mut *place {
                let file = self.disk.create()?;
                self.disk.write(&file, 0, bytes)?;
                *place = BinPlace::Evicted(file);
            }
        }
        Ok(())
    }

    /// The bytes read from files and written to them since the last call.
    pub fn take_traffic(&self) -> (u64, u64) {
        (self.disk.read.swap(0, Relaxed), self.disk.written.swap(0, Relaxed))
    }
}

impl Extent {
    pub fn is_on_disk(&self) -> bool {
        !matches!(*self.place(), BinPlace::Memory(_))
    }

    /// Writes at `offset` in this extent, and may overwrite `bytes`.
    pub fn write(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let at = self.start + offset;
        match &mut *self.bin.place.write().unwrap_or_else(PoisonError::into_inner) {
            BinPlace::Memory(memory) => memory[at as usize..][..bytes.len()].copy_from_slice(bytes),
            BinPlace::File(file) => self.bin.disk.write(file, at, bytes)?,
            // Only a fetch that came too late writes there, and would use a key stream twice.
            BinPlace::Evicted(_) | BinPlace::Borrowed(_) => {}
        }
        Ok(())
    }

    /// Fills `out` from the start of this extent, and has the kernel fetch `ahead` bytes from there.
    pub fn read(&self, out: &mut [u8], ahead: u64) -> io::Result<()> {
        let disk = &self.bin.disk;
        match &*self.place() {
            BinPlace::Memory(memory) => {
                out.copy_from_slice(&memory[self.start as usize..][..out.len()])
            }
            BinPlace::Borrowed(path) => disk.read(path, self.start, out, ahead)?,
            BinPlace::File(file) | BinPlace::Evicted(file) => {
                disk.read(&file.file.path, self.start, out, ahead)?;
                let decrypted = disk.apply_cipher(file, self.start, out);
                decrypted.map_err(|error| io::Error::other(error.to_string()))?;
            }
        }
        Ok(())
    }

    fn place(&self) -> impl std::ops::Deref<Target = BinPlace> {
        self.bin.place.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Disk {
    fn create(&self) -> Result<BinFile> {
        let iv = self.cipher_key.as_ref().map(|_| cipher::fresh_iv()).transpose()?;
        let (file, _) = TaskFile::create(self.files.spill_path(BIN as u64)?, PRIVATE)?;
        Ok(BinFile { file, iv })
    }

    fn write(&self, file: &BinFile, at: u64, bytes: &mut [u8]) -> Result<()> {
        self.apply_cipher(file, at, bytes)?;
        let opened = OpenOptions::new().write(true).open(&file.file.path);
        let written = opened.and_then(|opened| opened.write_all_at(bytes, at));
        written.map_err(Error::io("write", &file.file.path))?;
        self.written.fetch_add(bytes.len() as u64, Relaxed);
        Ok(())
    }

    fn read(&self, path: &Path, at: u64, out: &mut [u8], ahead: u64) -> io::Result<()> {
        let read = File::open(path).and_then(|file| {
            if ahead > out.len() as u64 {
                let (file, advice) = (file.as_raw_fd(), libc::POSIX_FADV_WILLNEED);
                // SAFETY: the call takes no pointer, and the file is open. std does not expose it.
                unsafe { libc::posix_fadvise(file, at as i64, ahead as i64, advice) };
            }
            file.read_exact_at(out, at)
        });
        self.read.fetch_add(out.len() as u64, Relaxed);
        read.map_err(|cause| io::Error::new(cause.kind(), format!("{}: {cause}", path.display())))
    }

    fn apply_cipher(&self, file: &BinFile, at: u64, bytes: &mut [u8]) -> Result<()> {
        if let (Some(key), Some(iv)) = (&self.cipher_key, &file.iv) {
            Cipher::new(key, iv, at)?.apply(bytes);
        }
        Ok(())
    }
}
