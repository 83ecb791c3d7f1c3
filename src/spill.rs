//! Spill files: a private format, read once from start to end, so that it needs no index.
//!
//! ```text
//! file      block...                  (all of it encrypted if the job asks for that)
//! block     CRC-32 of the rest | stored length | length | contents, as LZ4 if the lengths differ
//! contents  records | (partition, end of its records)... | number of those pairs
//! ```
//!
//! Numbers are 32 bits, little-endian. Records continue from one block into the next.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use byteorder::{ByteOrder, LittleEndian};

use crate::cipher::{self, Cipher, Iv};
use crate::error::{Error, Result};
use crate::file::{FileWriter, TaskFile};
use crate::pipe::{Block, Committer, Format, Packer};
use crate::plan::Codec;
use crate::run::{BoxedRun, Run};
use crate::sink::{self, Pass, TRAILER};
use crate::task::Task;

const HEADER: usize = 12;

pub(crate) struct Spill {
    file: TaskFile,
    iv: Option<Iv>,
    pub size: u64,
    pub records: u64,
}

impl Spill {
    /// `size` is an estimate, by which Hadoop chooses a disk.
    pub fn write(task: &Task, run: BoxedRun, pass: Pass, size: u64) -> Result<Self> {
        let number = task.spills.fetch_add(1, Relaxed) as u32;
        let (file, mut writer) = TaskFile::create(task.host.spill_path(number, size)?, 0o600)?;
        let iv = task.plan.cipher_key.as_ref().map(|_| cipher::fresh_iv()).transpose()?;
        writer.cipher = cipher_for(task, iv)?;
        // A job that compresses may count on it for disk space.
        let compress = !matches!(task.plan.codec, Codec::None);
        let format = Format {
            block_size: task.sizes.spill_block,
            segments: false,
            history: 0,
            new_packer: Box::new(move || Some(Box::new(SpillPacker { compress }))),
            committer: Box::new(SpillCommitter(writer)),
        };
        let records = sink::write_run(task, run, pass, format)?;
        Ok(Self { size: file.size()?, file, iv, records })
    }

    pub fn open<'a>(&self, task: &'a Task) -> Result<BoxedRun<'a>> {
        let path = self.file.path.clone();
        let file = File::open(&path).map_err(Error::io("open", &path))?;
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
        let shrunk = self
            .compress
            .then(|| lz4::block::compress_to_buffer(contents, None, false, &mut packed[..len - 1]));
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

struct Source {
    file: File,
    cipher: Option<Cipher>,
}

impl Read for Source {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let count = self.file.read(out)?;
        if let Some(cipher) = &mut self.cipher {
            cipher.apply(&mut out[..count]);
        }
        Ok(count)
    }
}

/// Is told of each block's size, and may stop the reading.
pub type Progress<'a> = Box<dyn Fn(u64) -> Result<()> + Send + 'a>;

/// Reads a spill. No byte is passed on before its block's checksum has been verified.
pub struct SpillRun<'a, R> {
    source: R,
    path: PathBuf,
    unread: u64,
    progress: Progress<'a>,
    contents: Vec<u8>,
    /// Where the pairs that have not been started are.
    table: Range<usize>,
    records_end: usize,
    /// The partition of the current piece, and what is left of it.
    piece: (u32, Range<usize>),
    partition: Option<u32>,
}

impl<'a, R: Read + Send> SpillRun<'a, R> {
    pub fn new(
        source: R,
        path: PathBuf,
        size: u64,
        block_size: usize,
        progress: Progress<'a>,
    ) -> Self {
        let (contents, piece) = (vec![0; block_size + TRAILER], (0, 0..0));
        Self {
            source,
            path,
            unread: size,
            progress,
            contents,
            table: 0..0,
            records_end: 0,
            piece,
            partition: None,
        }
    }

    /// Makes sure that the current piece has bytes left. Returns false at the end of the file.
    fn find_bytes(&mut self) -> Result<bool> {
        while self.piece.1.is_empty() {
            if !self.table.is_empty() {
                let pair = &self.contents[self.table.start..];
                let (partition, end) =
                    (LittleEndian::read_u32(pair), LittleEndian::read_u32(&pair[4..]) as usize);
                if partition < self.piece.0 || !(self.piece.1.end..=self.records_end).contains(&end)
                {
                    return Err(self.damaged("corrupt"));
                }
                self.piece = (partition, self.piece.1.end..end);
                self.table.start += 8;
            } else if self.unread > 0 {
                self.next_block()?;
            } else {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn next_block(&mut self) -> Result<()> {
        let (size, len) = self.read_block().map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => self.damaged("truncated"),
            ErrorKind::InvalidData | ErrorKind::InvalidInput => self.damaged("corrupt"),
            _ => Error::io("read", &self.path)(cause),
        })?;
        let pairs = LittleEndian::read_u32(&self.contents[len - 4..]) as usize;
        self.records_end =
            (len - 4).checked_sub(8 * pairs).ok_or_else(|| self.damaged("corrupt"))?;
        (self.table, self.piece.1) = (self.records_end..len - 4, 0..0);
        self.unread = self.unread.saturating_sub(size as u64);
        (self.progress)(size as u64)
    }

    /// Returns the block's length in the file and that of its contents.
    fn read_block(&mut self) -> std::io::Result<(usize, usize)> {
        let require = |condition: bool| condition.then_some(()).ok_or(ErrorKind::InvalidData);
        let mut head = [0; HEADER];
        self.source.read_exact(&mut head)?;
        let (stored, len) = lengths(&head);
        require(stored <= len && (4..=self.contents.len()).contains(&len))?;
        let mut packed = vec![0; if stored == len { 0 } else { stored }];
        let bytes = if stored == len { &mut self.contents[..len] } else { &mut packed };
        self.source.read_exact(bytes)?;
        require(header(bytes, len) == head)?;
        if stored < len {
            require(
                lz4::block::decompress_to_buffer(&packed, Some(len as i32), &mut self.contents)?
                    == len,
            )?;
        }
        Ok((HEADER + stored, len))
    }

    fn damaged(&self, damage: &'static str) -> Error {
        Error::DamagedSpill { path: self.path.clone(), damage }
    }
}

impl<R: Read + Send> Run for SpillRun<'_, R> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        self.partition = self.find_bytes()?.then_some(self.piece.0);
        Ok(self.partition)
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        if !self.find_bytes()? || Some(self.piece.0) != self.partition {
            return Ok(0);
        }
        let left = &mut self.piece.1;
        let count = left.len().min(out.len());
        out[..count].copy_from_slice(&self.contents[left.start..][..count]);
        left.start += count;
        Ok(count)
    }
}
