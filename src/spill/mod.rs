//! Spill files: a private format, read once from start to end, so that it needs no index.
//!
//! ```text
//! file      block...                  (all of it encrypted if the job asks for that)
//! block     CRC-32 of the rest | stored length | length | contents, as LZ4 if the lengths differ
//! contents  records | (partition, end of its records)... | number of those pairs
//! ```
//!
//! Numbers are 32 bits, little-endian. Records continue from one block into the next.

mod pace;
mod parts;
mod reader;

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use byteorder::{ByteOrder, LittleEndian};
use lz4::block::CompressionMode;
pub(crate) use pace::Pace;
use parts::{PartReader, PartWriter, Parts};
pub use reader::SpillRun;

use crate::cipher::{self, Cipher, Iv};
use crate::error::Result;
use crate::file::FileWriter;
use crate::pipe::{Block, Committer, Format, Packer};
use crate::plan::Codec;
use crate::run::BoxedRun;
use crate::sink::{self, Pass};
use crate::task::Task;

const HEADER: usize = 12;

/// A fifth faster than the default, for a few percent more disk.
const FAST: CompressionMode = CompressionMode::FAST(4);

pub(crate) struct Spill {
    parts: Arc<Parts>,
    iv: Option<Iv>,
    pub size: u64,
    pub records: u64,
}

impl Spill {
    /// `size` is an estimate, by which Hadoop chooses a disk. If the job compresses, so does this,
    /// unless there is a `pace` that says otherwise.
    pub fn write(
        task: &Task,
        run: BoxedRun,
        pass: Pass,
        size: u64,
        pace: Option<&mut Pace>,
    ) -> Result<Self> {
        let number = task.spills.fetch_add(1, Relaxed) as u32;
        let parts = Parts::new(task.host.spill_path(number, size)?);
        let mut writer = FileWriter::new(PartWriter::new(parts.clone()), &parts.path);
        let iv = task.plan.cipher_key.as_ref().map(|_| cipher::fresh_iv()).transpose()?;
        writer.cipher = cipher_for(task, iv)?;
        let compress = match (task.plan.codec, pace) {
            (Codec::None, _) => false,
            (_, None) => true,
            (_, Some(pace)) => pace.compresses(size, Instant::now(), task.host.spare_disk()?),
        };
        let format = Format {
            block_size: task.sizes.spill_block,
            segments: false,
            new_packer: Box::new(move || Some(Box::new(SpillPacker { compress }))),
            committer: Box::new(SpillCommitter(writer)),
        };
        let records = sink::write_run(task, run, pass, format)?;
        Ok(Self { size: parts.size(), parts, iv, records })
    }

    /// With `consume`, it cannot be opened again.
    pub fn open<'a>(&self, task: &'a Task, consume: bool) -> Result<BoxedRun<'a>> {
        let path = self.parts.path.clone();
        let file = PartReader::new(self.parts.clone(), consume.then_some(&task.litter));
        let source = Source { file, cipher: cipher_for(task, self.iv)? };
        let progress = Box::new(|bytes| task.progress(bytes, 0));
        Ok(Box::new(SpillRun::new(source, path, self.size, task.sizes.spill_block, progress)))
    }
}

fn cipher_for(task: &Task, iv: Option<Iv>) -> Result<Option<Cipher>> {
    task.plan.cipher_key.as_ref().zip(iv).map(|(key, iv)| Cipher::new(key, &iv, 0)).transpose()
}

/// The header for a block's stored bytes.
pub fn header(stored: &[u8], len: usize) -> [u8; HEADER] {
    let mut header = [0; HEADER];
    LittleEndian::write_u32_into(&[stored.len() as u32, len as u32], &mut header[4..]);
    let mut crc = crc32fast::Hasher::new();
    crc.update(&header[4..]);
    crc.update(stored);
    LittleEndian::write_u32(&mut header, crc.finalize());
    header
}

fn lengths(header: &[u8]) -> (usize, usize) {
    (LittleEndian::read_u32(&header[4..]) as usize, LittleEndian::read_u32(&header[8..]) as usize)
}

/// Leaves the header in `packed`, and after it the contents if they shrank.
struct SpillPacker {
    compress: bool,
}

impl Packer for SpillPacker {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        let mut len = block.pieces.last().map_or(0, |piece| piece.end);
        let table = block.pieces.iter().flat_map(|piece| [piece.partition, piece.end as u32]);
        for number in table.chain([block.pieces.len() as u32]) {
            LittleEndian::write_u32(&mut block.raw[len..], number);
            len += 4;
        }
        let contents = &block.raw[..len];
        let room = if self.compress { block.raw.len() } else { 0 };
        block.packed.resize(HEADER + room, 0);
        let (head, packed) = block.packed.split_at_mut(HEADER);
        // LZ4 fails when its output would not be shorter.
        let shrunk = self.compress.then(|| {
            lz4::block::compress_to_buffer(contents, Some(FAST), false, &mut packed[..len - 1])
        });
        let stored =
            shrunk.and_then(|outcome| outcome.ok()).map_or(contents, |size| &packed[..size]);
        head.copy_from_slice(&header(stored, len));
        Ok(())
    }
}

struct SpillCommitter(FileWriter);

impl Committer for SpillCommitter {
    fn commit(&mut self, block: &mut Block) -> Result<u64> {
        let (stored, len) = lengths(&block.packed);
        if stored == len {
            self.0.write(&mut block.packed[..HEADER])?;
            self.0.write(&mut block.raw[..len])?;
        } else {
            self.0.write(&mut block.packed[..HEADER + stored])?;
        }
        Ok((HEADER + stored) as u64)
    }

    fn finish(&mut self) -> Result<()> {
        self.0.flush()
    }
}

struct Source<'a> {
    file: PartReader<'a>,
    cipher: Option<Cipher>,
}

impl Read for Source<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let count = self.file.read(out)?;
        if let Some(cipher) = &mut self.cipher {
            cipher.apply(&mut out[..count]);
        }
        Ok(count)
    }
}
