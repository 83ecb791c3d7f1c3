//! The files that a task writes.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::cipher::Cipher;
use crate::error::{Error, Result};
use crate::task::lock;

/// The file gets exactly `mode`, whatever the process's umask is, as Hadoop's files do.
pub fn create(path: &Path, mode: u32) -> io::Result<File> {
    let file = OpenOptions::new().write(true).create(true).truncate(true).mode(mode).open(path)?;
    file.set_permissions(Permissions::from_mode(mode))?;
    Ok(file)
}

/// A file that is deleted with this value, unless it is kept.
pub struct TaskFile {
    pub path: PathBuf,
    kept: bool,
}

impl TaskFile {
    pub fn create(path: PathBuf, mode: u32) -> Result<(Self, FileWriter)> {
        let created = Self { path, kept: false };
        let file = create(&created.path, mode).map_err(Error::io("create", &created.path))?;
        let writer = FileWriter::new(file, &created.path);
        Ok((created, writer))
    }

    pub fn size(&self) -> Result<u64> {
        Ok(fs::metadata(&self.path).map_err(Error::io("find", &self.path))?.len())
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

/// Files for a thread with time to delete. That can take as long as writing them did: the kernel
/// frees their pages, and first waits for any that are on their way to the disk.
#[derive(Default)]
pub struct Litter(Mutex<Vec<PathBuf>>);

impl Litter {
    pub fn add(&self, path: PathBuf) {
        lock(&self.0).push(path);
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub fn sweep(&self) {
        let paths = std::mem::take(&mut *lock(&self.0));
        // A file's owner deletes it in the end, and may have done so already.
        paths.into_iter().for_each(|path| drop(fs::remove_file(path)));
    }
}

pub struct FileWriter {
    file: BufWriter<Box<dyn Write + Send>>,
    path: PathBuf,
    pub position: u64,
    pub cipher: Option<Cipher>,
}

impl FileWriter {
    pub fn new(file: impl Write + Send + 'static, path: &Path) -> Self {
        let file = BufWriter::with_capacity(32 << 10, Box::new(file) as Box<dyn Write + Send>);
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

/// How many more files this process may open.
pub fn free_descriptors() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the pointer is to a live `rlimit`, which is all that the call writes. std does not
    // expose it.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
    let open = fs::read_dir("/proc/self/fd").map_or(0, Iterator::count);
    (limit.rlim_cur as usize).saturating_sub(open)
}
