//! Writes a map's output and its index.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::{KIB, Result};
use crate::codec::{self, Codec, Framer, Stream};
use crate::host::Compressor;
use crate::io::cipher::{self, Cipher, Iv};
use crate::io::file::{FileWriter, TaskFile};
use crate::io::pipe::{Block, Committer, Packer};
use crate::io::sink::{Format, Sink, Writer};

/// As large as stock's Snappy and LZ4 blocks, so that they compress as well.
pub const OUTPUT_BLOCK: usize = 256 * KIB;

/// Both lengths in the index count it.
const CIPHER_HEADER: u64 = 8 + size_of::<Iv>() as u64;

pub struct OutputFormat {
    pub codec: Codec,
    pub compressor: Option<Arc<dyn Compressor>>,
    pub cipher_key: Option<Vec<u8>>,
    pub file_mode: u32,
}

/// Both files are deleted with this value, unless they are kept.
pub struct Output {
    files: [TaskFile; 2],
    pub size: u64,
}

impl Output {
    /// If `shared`, other threads may compress and write. Also returns what `fill` does.
    pub fn write<T>(
        writer: &Writer,
        format: &OutputFormat,
        path: PathBuf,
        shared: bool,
        fill: impl FnOnce(&mut Sink) -> Result<T>,
    ) -> Result<(Self, T)> {
        // The local runner looks for the index nowhere but beside the data.
        let mut index_path = path.clone();
        index_path.as_mut_os_string().push(".index");
        let (data_file, data) = TaskFile::create(path, format.file_mode)?;
        let (index_file, index) = TaskFile::create(index_path, format.file_mode)?;
        let codec = format.codec;
        let committer = Segments {
            data: FileWriter::new(data, &data_file.path),
            index: FileWriter::new(index, &index_file.path),
            index_crc: crc32fast::Hasher::new(),
            stream: codec::stream(codec, format.compressor.clone())?,
            key: format.cipher_key.clone(),
            open: None,
        };
        let format = Format {
            block_size: OUTPUT_BLOCK,
            segments: true,
            shared,
            new_packer: Box::new(move || codec::packer(codec).map(|it| Box::new(it) as _)),
            committer: Box::new(committer),
        };
        let outcome = writer.write_run(format, fill)?;
        writer.supervisor.progress(0, index_file.size()?)?;
        Ok((Self { size: data_file.size()?, files: [data_file, index_file] }, outcome))
    }

    pub fn keep(self) {
        self.files.into_iter().for_each(TaskFile::keep);
    }
}

impl Packer for Framer {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        let (mut start, mut packed_end) = (0, 0);
        for boundary in &mut block.boundaries {
            packed_end =
                self.append(&block.raw[start..boundary.end], &mut block.packed, packed_end)?;
            (start, boundary.packed_end) = (boundary.end, packed_end);
        }
        Ok(())
    }
}

struct Segments {
    data: FileWriter,
    index: FileWriter,
    index_crc: crc32fast::Hasher,
    stream: Box<dyn Stream>,
    key: Option<Vec<u8>>,
    open: Option<OpenSegment>,
}

struct OpenSegment {
    offset: u64,
    raw_len: u64,
    crc: crc32fast::Hasher,
}

impl Segments {
    fn start(&mut self) -> Result<OpenSegment> {
        let mut segment =
            OpenSegment { offset: self.data.position, raw_len: 0, crc: crc32fast::Hasher::new() };
        if let Some(key) = &self.key {
            let mut iv = cipher::fresh_iv()?;
            self.data.write(&mut segment.offset.to_be_bytes())?;
            self.data.write(&mut iv)?;
            self.data.cipher = Some(Cipher::new(key, &iv, self.data.position)?);
            segment.raw_len = CIPHER_HEADER;
        }
        Ok(segment)
    }

    fn end(&mut self, segment: OpenSegment) -> Result<()> {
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
        for boundary in &block.boundaries {
            let first = self.open.is_none();
            let mut segment = self.open.take().map_or_else(|| self.start(), Ok)?;
            segment.raw_len += (boundary.end - start) as u64;
            let (raw, packed) = (
                &mut block.raw[start..boundary.end],
                &mut block.packed[packed_start..boundary.packed_end],
            );
            self.stream.write(
                codec::Stretch { raw, packed, first, last: boundary.last },
                &mut |bytes| {
                    segment.crc.update(bytes);
                    self.data.write(bytes)
                },
            )?;
            if boundary.last {
                self.end(segment)?;
            } else {
                self.open = Some(segment);
            }
            (start, packed_start) = (boundary.end, boundary.packed_end);
        }
        Ok(self.data.position - before)
    }

    fn finish(&mut self) -> Result<()> {
        self.index.write(&mut u64::from(self.index_crc.clone().finalize()).to_be_bytes())?;
        self.data.flush()?;
        self.index.flush()
    }
}
