//! The files that a task writes.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::cipher::Cipher;
use crate::base::{Error, KIB, Result};

/// For files that only this task reads.
pub const PRIVATE: u32 = 0o600;

/// Gathers headers, checksums and short segments. Longer writes go past it.
const WRITE_BUFFER: usize = 32 * KIB;

/// A file that is deleted with this value, unless it is kept.
pub struct TaskFile {
    pub path: PathBuf,
    kept: bool,
}

impl TaskFile {
    /// The file gets exactly `mode`, whatever the process's umask is, as Hadoop's files do.
    pub fn create(path: PathBuf, mode: u32) -> Result<(Self, File)> {
        let created = Self { path, kept: false };
        let mut options = OpenOptions::new();
        let file = options.write(true).create(true).truncate(true).mode(mode).open(&created.path);
        let file =
            file.and_then(|file| file.set_permissions(Permissions::from_mode(mode)).map(|()| file));
        let file = file.map_err(Error::io("create", &created.path))?;
        Ok((created, file))
    }

    pub fn size(&self) -> Result<u64> {
        Ok(fs::metadata(&self.path).map_err(Error::io("find", &self.path))?.len())
    }

    /// Opens the file for this one read, which adds little to reading a block. A merge then holds
    /// no descriptor, however wide it is.
    pub fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        File::open(&self.path)?.read_exact_at(out, offset)
    }

    pub fn keep(mut self) {
        self.kept = true;
    }
}

impl Drop for TaskFile {
    fn drop(&mut self) {
        if !self.kept {
            // Hadoop removes the task's folders in the end, so a failure here loses nothing.
            fs::remove_file(&self.path).ok();
        }
    }
}

pub struct FileWriter {
    file: BufWriter<File>,
    path: PathBuf,
    pub position: u64,
    pub cipher: Option<Cipher>,
}

impl FileWriter {
    pub fn new(file: File, path: &Path) -> Self {
        let file = BufWriter::with_capacity(WRITE_BUFFER, file);
        Self { file, path: path.to_owned(), position: 0, cipher: None }
    }

    /// Encrypts `bytes` in place if there is a cipher.
    pub fn write(&mut self, bytes: &mut [u8]) -> Result<()> {
        if let Some(cipher) = &mut self.cipher {
            cipher.apply(bytes);
        }
        self.position += bytes.len() as u64;
        self.file.write_all(bytes).map_err(Error::io("write", &self.path))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(Error::io("write", &self.path))
    }
}
