//! A spill on disk is a series of files, so that a merge can delete what it has read. That halves
//! the task's peak of disk space and page cache, and the output reuses the pages just freed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::file::{self, Litter};

const PART: u64 = 4 << 20;

/// The files are deleted with this value.
pub struct Parts {
    /// Of the first part. The others add a number to it.
    pub path: PathBuf,
    size: AtomicU64,
}

impl Parts {
    pub fn new(path: PathBuf) -> Arc<Self> {
        Arc::new(Self { path, size: AtomicU64::new(0) })
    }

    pub fn size(&self) -> u64 {
        self.size.load(Relaxed)
    }

    fn path_at(&self, position: u64) -> PathBuf {
        let mut path = self.path.clone();
        if position >= PART {
            path.as_mut_os_string().push(format!(".{}", position / PART));
        }
        path
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        for position in (0..=self.size()).step_by(PART as usize) {
            // It may have been deleted when it was read.
            fs::remove_file(self.path_at(position)).ok();
        }
    }
}

/// How many of `len` bytes from `position` on are in the same part.
fn within_part(position: u64, len: usize) -> usize {
    len.min((PART - position % PART) as usize)
}

pub struct PartWriter {
    parts: Arc<Parts>,
    file: Option<File>,
}

impl PartWriter {
    pub fn new(parts: Arc<Parts>) -> Self {
        Self { parts, file: None }
    }
}

impl Write for PartWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let position = self.parts.size();
        let file = self
            .file
            .take()
            .map_or_else(|| file::create(&self.parts.path_at(position), 0o600), Ok)?;
        let count = self.file.insert(file).write(&bytes[..within_part(position, bytes.len())])?;
        self.parts.size.fetch_add(count as u64, Relaxed);
        self.file.take_if(|_| count > 0 && self.parts.size().is_multiple_of(PART));
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct PartReader<'a> {
    parts: Arc<Parts>,
    file: Option<File>,
    position: u64,
    litter: Option<&'a Litter>,
}

impl<'a> PartReader<'a> {
    /// What has been read goes to `litter`, if there is one.
    pub fn new(parts: Arc<Parts>, litter: Option<&'a Litter>) -> Self {
        Self { parts, file: None, position: 0, litter }
    }
}

impl Read for PartReader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (position, len) = (self.position, within_part(self.position, out.len()));
        let file = self.file.take().map_or_else(|| File::open(self.parts.path_at(position)), Ok)?;
        let count = self.file.insert(file).read(&mut out[..len])?;
        self.position += count as u64;
        if count > 0 && (self.position.is_multiple_of(PART) || self.position == self.parts.size()) {
            self.file = None;
            if let Some(litter) = self.litter {
                litter.add(self.parts.path_at(position));
            }
        }
        Ok(count)
    }
}
