//! Spills: sorted runs in a private format, read from start to end, so that they need no index.
//! A spill is kept in files, or parked in memory.
//!
//! ```text
//! spill     block...                  (all of it encrypted if the job asks for that)
//! block     CRC-32 of the rest | stored length | length | contents, compressed if the two differ
//! contents  records | (partition, end of its records)... | number of those pairs
//! ```
//!
//! Numbers are 32 bits, little-endian. Records continue from one block into the next.

mod block;
mod parking;
mod parts;
mod reader;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use block::{Compression, header};
use block::{SpillCommitter, SpillPacker};
pub use parking::{Limits, Parking};
use parts::{PartReader, PartWriter, Parts};
pub use reader::{Source, SpillRun};

use crate::base::{KIB, Result};
use crate::host::Files;
use crate::io::cipher::{self, Cipher, Iv};
use crate::io::sink::{Format, Sink, TRAILER, Writer};
use crate::record::{BoxedRun, WINDOW};

/// Reading memory takes no system call, so small blocks do, and a merge of many takes little room.
const PARKED_BLOCK: usize = 32 * KIB;

/// Where a spill goes.
#[derive(Clone, Copy)]
pub enum Home<'a> {
    Disk {
        block_size: usize,
    },
    /// What the parking turns away goes to disk.
    Parked(&'a Arc<Parking>),
}

/// Writes and opens the spills of one task, on any number of threads.
pub struct SpillStore {
    writer: Writer,
    files: Arc<dyn Files>,
    compression: Compression,
    cipher_key: Option<Vec<u8>>,
    spills_on_disk: AtomicU64,
}

/// Its files are deleted, and its memory given back, with this value and the runs opened from it.
pub struct Spill {
    parts: Arc<Parts>,
    iv: Option<Iv>,
    block_size: usize,
    pub size: u64,
}

impl SpillStore {
    pub fn new(
        writer: Writer,
        files: Arc<dyn Files>,
        compression: Compression,
        cipher_key: Option<Vec<u8>>,
    ) -> Self {
        Self { writer, files, compression, cipher_key, spills_on_disk: AtomicU64::new(0) }
    }

    /// `size` is an upper estimate, by which Hadoop chooses a disk. Also returns what `fill` does.
    pub fn write<T>(
        &self,
        home: Home,
        size: u64,
        fill: impl FnOnce(&mut Sink) -> Result<T>,
    ) -> Result<(Spill, T)> {
        let (block_size, parking) = match home {
            Home::Disk { block_size } => (block_size, None),
            Home::Parked(parking) => (PARKED_BLOCK, Some(parking.clone())),
        };
        let parts = Arc::new(Parts::new(parking.is_none()));
        let iv = self.cipher_key.as_ref().map(|_| cipher::fresh_iv()).transpose()?;
        let out = PartWriter::new(parts.clone(), parking, self.files.clone(), size);
        let (compression, destination) = (self.compression, parts.clone());
        let format = Format {
            block_size,
            segments: false,
            // Handing so small a block to another thread costs more than copying it.
            shared: parts.is_on_disk(),
            new_packer: Box::new(move || {
                Some(Box::new(SpillPacker::new(compression, destination.clone())))
            }),
            committer: Box::new(SpillCommitter { out, cipher: self.cipher(iv)? }),
        };
        let outcome = self.writer.write_run(format, fill)?;
        self.spills_on_disk.fetch_add(parts.is_on_disk().into(), Relaxed);
        Ok((Spill { size: parts.size(), parts, iv, block_size }, outcome))
    }

    /// With `consume`, what has been read is given up, and the spill cannot be opened again.
    pub fn open(&self, spill: &Spill, consume: bool) -> Result<BoxedRun<'static>> {
        let cipher = self.cipher(spill.iv)?;
        let source = PartReader::new(spill.parts.clone(), cipher, self.writer.clone(), consume);
        Ok(Box::new(SpillRun::new(source, spill.size, spill.block_size, self.compression)))
    }

    pub fn spills_on_disk(&self) -> u64 {
        self.spills_on_disk.load(Relaxed)
    }

    fn cipher(&self, iv: Option<Iv>) -> Result<Option<Cipher>> {
        self.cipher_key.as_ref().zip(iv).map(|(key, iv)| Cipher::new(key, &iv, 0)).transpose()
    }
}

impl Spill {
    pub fn is_parked(&self) -> bool {
        !self.parts.is_on_disk()
    }

    /// The memory that it takes in a merge, if its keys are short.
    pub fn reader_bytes(&self) -> usize {
        reader_bytes(self.block_size)
    }
}

pub fn reader_bytes(block_size: usize) -> usize {
    block_size + TRAILER + WINDOW
}
