//! A spill is a series of parts, so that a merge can give up what it has read. That halves the
//! task's peak of disk space and page cache, and the output reuses the pages just freed.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use super::Source;
use super::parking::{Parking, Space};
use crate::base::{Error, MIB, Result, lock};
use crate::host::Files;
use crate::io::cipher::Cipher;
use crate::io::file::{PRIVATE, TaskFile};
use crate::io::sink::Writer;

/// Creating and deleting a file costs under 1% of writing this much to it.
const FILE_PART: usize = 4 * MIB;

pub enum Place {
    Parked(Space),
    File(TaskFile),
    Consumed,
}

pub struct Part {
    pub place: Place,
    pub len: usize,
    /// Whether a writer is still adding to it.
    pub growing: bool,
}

/// The parking may move a part elsewhere at any time.
pub type SharedPart = Arc<Mutex<Part>>;

pub struct Parts {
    list: Mutex<Vec<SharedPart>>,
    size: AtomicU64,
    on_disk: AtomicBool,
}

impl Parts {
    pub fn new(on_disk: bool) -> Self {
        Self { list: Mutex::default(), size: AtomicU64::new(0), on_disk: on_disk.into() }
    }

    pub fn size(&self) -> u64 {
        self.size.load(Relaxed)
    }

    /// Whether its writer has turned to files.
    pub fn is_on_disk(&self) -> bool {
        self.on_disk.load(Relaxed)
    }
}

pub struct PartWriter {
    parts: Arc<Parts>,
    parking: Option<Arc<Parking>>,
    files: Arc<dyn Files>,
    expected_size: u64,
    /// Later files add a number to it.
    first_path: Option<PathBuf>,
    open: Option<OpenPart>,
}

struct OpenPart {
    part: SharedPart,
    room: usize,
    file: Option<File>,
}

impl Drop for OpenPart {
    fn drop(&mut self) {
        lock(&self.part).growing = false;
    }
}

impl PartWriter {
    pub fn new(
        parts: Arc<Parts>,
        parking: Option<Arc<Parking>>,
        files: Arc<dyn Files>,
        expected_size: u64,
    ) -> Self {
        Self { parts, parking, files, expected_size, first_path: None, open: None }
    }

    /// Returns how many of the bytes went to disk.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<u64> {
        let mut to_disk = 0;
        self.parts.size.fetch_add(bytes.len() as u64, Relaxed);
        while !bytes.is_empty() {
            let mut open = match self.open.take() {
                Some(open) if open.room > 0 => open,
                _ => self.start_part()?,
            };
            let (now, later) = bytes.split_at(bytes.len().min(open.room));
            let mut guard = lock(&open.part);
            let part = &mut *guard;
            match (&mut part.place, &mut open.file) {
                (Place::Parked(space), _) => space.write(part.len, now)?,
                (Place::File(name), Some(file)) => {
                    file.write_all(now).map_err(Error::io("write", &name.path))?;
                    to_disk += now.len() as u64;
                }
                _ => unreachable!("a growing part stays in memory or in its file"),
            }
            part.len += now.len();
            drop(guard);
            open.room -= now.len();
            (bytes, self.open) = (later, Some(open));
        }
        Ok(to_disk)
    }

    fn start_part(&mut self) -> Result<OpenPart> {
        let parking = self.parking.as_ref().filter(|_| !self.parts.is_on_disk());
        let open = match parking.map(Parking::new_part).transpose()?.flatten() {
            Some((part, room)) => OpenPart { part, room, file: None },
            None => {
                self.parts.on_disk.store(true, Relaxed);
                let (name, file) = TaskFile::create(self.next_path()?, PRIVATE)?;
                let part = Part { place: Place::File(name), len: 0, growing: true };
                OpenPart { part: Arc::new(Mutex::new(part)), room: FILE_PART, file: Some(file) }
            }
        };
        lock(&self.parts.list).push(open.part.clone());
        Ok(open)
    }

    fn next_path(&mut self) -> Result<PathBuf> {
        let Some(mut path) = self.first_path.clone() else {
            return Ok(self.first_path.insert(self.files.spill_path(self.expected_size)?).clone());
        };
        path.as_mut_os_string().push(format!(".{}", lock(&self.parts.list).len()));
        Ok(path)
    }
}

pub struct PartReader {
    parts: std::vec::IntoIter<SharedPart>,
    /// How much of the first of them has been read.
    offset: usize,
    last_path: PathBuf,
    cipher: Option<Cipher>,
    task: Writer,
    consume: bool,
}

impl PartReader {
    pub fn new(parts: Arc<Parts>, cipher: Option<Cipher>, task: Writer, consume: bool) -> Self {
        let parts = lock(&parts.list).clone().into_iter();
        Self { parts, offset: 0, last_path: PathBuf::new(), cipher, task, consume }
    }

    /// Reads from one part. Returns the number of bytes, and how many of them came from disk.
    fn read_some(&mut self, out: &mut [u8]) -> Result<(usize, usize)> {
        let shared = self.parts.as_slice().first().ok_or_else(|| self.damaged("truncated"))?;
        let mut part = lock(shared);
        let len = out.len().min(part.len - self.offset);
        let from_disk = match &part.place {
            Place::Parked(space) => space.read(self.offset, &mut out[..len]).map(|()| 0)?,
            Place::File(file) => {
                self.last_path.clone_from(&file.path);
                let outcome = file.read_at(self.offset as u64, &mut out[..len]);
                outcome.map(|()| len).map_err(|cause| match cause.kind() {
                    ErrorKind::UnexpectedEof => self.damaged("truncated"),
                    _ => Error::io("read", &file.path)(cause),
                })?
            }
            Place::Consumed => return Err(Error::Internal("a spill was consumed twice".into())),
        };
        self.offset += len;
        if self.offset == part.len {
            if self.consume
                && let Place::File(file) = std::mem::replace(&mut part.place, Place::Consumed)
            {
                self.task.crew.discard(file);
            }
            drop(part);
            self.parts.next();
            self.offset = 0;
        }
        Ok((len, from_disk))
    }
}

impl Source for PartReader {
    fn fill(&mut self, out: &mut [u8]) -> Result<()> {
        let (mut filled, mut from_disk) = (0, 0);
        while filled < out.len() {
            let read = self.read_some(&mut out[filled..])?;
            (filled, from_disk) = (filled + read.0, from_disk + read.1);
        }
        if let Some(cipher) = &mut self.cipher {
            cipher.apply(out);
        }
        self.task.supervisor.progress(from_disk as u64, 0)
    }

    fn damaged(&self, damage: &'static str) -> Error {
        Error::DamagedSpill { path: self.last_path.clone(), damage }
    }
}
