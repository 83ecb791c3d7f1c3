//! The map output and its index, in Hadoop's formats.
//!
//! ```text
//! segment            codec(records, FF FF) | CRC-32 of that
//! encrypted segment  its offset: i64 | IV | cipher(segment)
//! index              (offset, raw length, stored length: i64)... | CRC-32 of that: i64
//! ```

use crate::cipher::{self, Cipher, Iv};
use crate::codec::{self, Stream};
use crate::error::Result;
use crate::file::{FileWriter, TaskFile};
use crate::memory::OUTPUT_BLOCK;
use crate::pipe::{Block, Committer, Format};
use crate::run::BoxedRun;
use crate::sink::{self, Pass};
use crate::task::Task;

/// Both lengths in the index count it.
const CIPHER_HEADER: u64 = 8 + size_of::<Iv>() as u64;

/// Both files are deleted with this value, unless they are kept.
pub struct Output {
    files: [TaskFile; 2],
    pub size: u64,
    pub records: u64,
}

impl Output {
    /// `size` is an estimate, by which Hadoop chooses a disk.
    pub fn write(task: &Task, run: BoxedRun, pass: Pass, size: u64) -> Result<Self> {
        let plan = &task.plan;
        let (data_file, data) = TaskFile::create(task.host.output_path(size)?, plan.file_mode)?;
        // The local runner looks for the index nowhere but beside the data.
        let mut index_path = data_file.path.clone();
        index_path.as_mut_os_string().push(".index");
        let (index_file, index) = TaskFile::create(index_path, plan.file_mode)?;
        let committer = Segments {
            data,
            index,
            index_crc: crc32fast::Hasher::new(),
            stream: codec::stream(plan.codec, &task.host)?,
            key: plan.cipher_key.clone(),
            open: None,
        };
        let codec = plan.codec;
        let format = Format {
            block_size: OUTPUT_BLOCK,
            segments: true,
            new_packer: Box::new(move || codec::packer(codec)),
            committer: Box::new(committer),
        };
        let records = sink::write_run(task, run, pass, format)?;
        task.progress(0, index_file.size()?)?;
        Ok(Self { size: data_file.size()?, files: [data_file, index_file], records })
    }

    pub fn keep(self) {
        self.files.into_iter().for_each(TaskFile::keep);
    }
}

struct Segments {
    data: FileWriter,
    index: FileWriter,
    index_crc: crc32fast::Hasher,
    stream: Box<dyn Stream>,
    key: Option<Vec<u8>>,
    open: Option<Segment>,
}

struct Segment {
    offset: u64,
    raw_len: u64,
    crc: crc32fast::Hasher,
}

impl Segments {
    fn start(&mut self) -> Result<Segment> {
        let mut segment =
            Segment { offset: self.data.position, raw_len: 0, crc: crc32fast::Hasher::new() };
        if let Some(key) = &self.key {
            let mut iv = cipher::fresh_iv()?;
            self.data.write(&mut segment.offset.to_be_bytes())?;
            self.data.write(&mut iv)?;
            self.data.cipher = Some(Cipher::new(key, &iv, self.data.position)?);
            segment.raw_len = CIPHER_HEADER;
        }
        Ok(segment)
    }

    fn end(&mut self, segment: Segment) -> Result<()> {
        self.data.write(&mut segment.crc.finalize().to_be_bytes())?;
        self.data.cipher = None;
        let numbers = [segment.offset, segment.raw_len, self.data.position - segment.offset];
        let mut entry = numbers.map(u64::to_be_bytes);
        self.index_crc.update(entry.as_flattened());
        self.index.write(entry.as_flattened_mut())
    }
}

impl Committer for Segments {
    fn commit(&mut self, block: &mut Block) -> Result<u64> {
        let before = self.data.position;
        let (mut start, mut packed_start) = (0, 0);
        for piece in &block.pieces {
            let first = self.open.is_none();
            let mut segment = self.open.take().map_or_else(|| self.start(), Ok)?;
            segment.raw_len += (piece.end - start) as u64;
            let (raw, packed) = (
                &mut block.raw[start..piece.end],
                &mut block.packed[packed_start..piece.packed_end],
            );
            self.stream.write(
                codec::Part { raw, packed, first, last: piece.last },
                &mut |bytes| {
                    segment.crc.update(bytes);
                    self.data.write(bytes)
                },
            )?;
            if piece.last {
                self.end(segment)?;
            } else {
                self.open = Some(segment);
            }
            (start, packed_start) = (piece.end, piece.packed_end);
        }
        Ok(self.data.position - before)
    }

    fn finish(&mut self) -> Result<()> {
        self.index.write(&mut u64::from(self.index_crc.clone().finalize()).to_be_bytes())?;
        self.data.flush()?;
        self.index.flush()
    }
}
