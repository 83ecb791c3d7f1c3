//! Each function feeds arbitrary bytes to one of our parsers and panics if it misbehaves. The
//! seeded tests beside this file and the targets in `fuzz/` share them.

use std::io::{self, Read};
use std::sync::Arc;

use spillway::base::{Error, Result};
use spillway::buffer::{Buffer, BufferRun};
use spillway::codec::{self, Codec};
use spillway::ifile::SegmentRun;
use spillway::merge;
use spillway::order::{Field, Order, Term};
use spillway::record::{Batch, BoxedRun, Cursor, Frame, Incoming, MIN_READ, Padded};
use spillway::spill::{self, Compression, Source, SpillRun};

const BLOCK: usize = 1024;

/// The first byte is the number of frames, the next bytes are their fields, the rest is data.
pub fn batch(input: &[u8]) {
    struct Fuzzed<'a>(&'a [u8], &'a [u8]);
    impl Incoming for Fuzzed<'_> {
        fn count(&self) -> usize {
            self.0.len() / 3
        }

        fn copy_frames(&self, out: &mut [Frame]) -> Result<()> {
            let mut end = 0u32;
            for (frame, fields) in out.iter_mut().zip(self.0.chunks(3)) {
                let key_end = end.wrapping_add_signed(i32::from(fields[1]) - 4);
                end = key_end.wrapping_add_signed(i32::from(fields[2]) - 4);
                *frame = Frame { partition: u32::from(fields[0]) / 64, key_end, end };
            }
            Ok(())
        }

        fn copy_bytes(&self, offset: usize, out: &mut [u8]) -> Result<()> {
            out.copy_from_slice(self.1.get(offset..offset + out.len()).ok_or(Error::Stopped)?);
            Ok(())
        }
    }
    let Some((&count, rest)) = input.split_first() else { return };
    let Some((frames, data)) = rest.split_at_checked(3 * usize::from(count % 16)) else { return };
    let (incoming, mut batch) = (Fuzzed(frames, data), Batch::new(256));
    let Ok(large) = batch.load(&incoming, 3) else { return };

    let mut buffer = Buffer::new(1 << 16, 3, None, Arc::default()).unwrap();
    buffer.open(false);
    buffer.add(&batch, &mut (0..batch.count()));
    if large.is_some_and(|mut large| buffer.add_large(&mut large).is_err()) {
        return;
    }
    buffer.sort(&text_order());
    assert_eq!(count_records(Box::new(BufferRun::new(&buffer))).unwrap(), incoming.count());
}

/// A spill file, which only by chance gets past its first checksum.
pub fn spill_file(input: &[u8]) {
    count_records(spill_run(input)).ok();
}

/// The stored bytes of blocks with valid checksums, merged with themselves.
pub fn spill_blocks(input: &[u8]) {
    let mut file = Vec::new();
    for block in input.split(|&byte| byte == 0xfe) {
        let Some((&growth, stored)) = block.split_first() else { continue };
        file.extend(spill::header(stored, stored.len() + usize::from(growth.saturating_sub(128))));
        file.extend(stored);
    }
    let order = text_order();
    let merged = count_records(merge::by_order(vec![spill_run(&file), spill_run(&file)], &order));
    assert_eq!(merged.ok(), count_records(spill_run(&file)).ok().map(|count| 2 * count));
}

/// A key order's description, and after a separator a key that need not match it.
pub fn key_order(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == 0xfe);
    let order = serde_json::from_slice::<Order>(parts.next().unwrap_or_default());
    let key = parts.next().unwrap_or_default();
    if let Some(order) = order.ok().and_then(|order| order.validated().ok()) {
        let (mut bare, mut padded) = (Vec::new(), Vec::new());
        order.normalize(Padded::new(key, key.len()), &mut bare);
        order.normalize(Padded::new(&[key, &[0x5a; 32]].concat(), key.len()), &mut padded);
        assert_eq!(bare, padded);
    }
}

/// Each native codec, with buffers so small that short inputs have several chunks.
pub const CODECS: [Codec; 7] = [
    Codec::None,
    Codec::Snappy { buffer: 128 },
    Codec::Lz4 { buffer: 128, high: false },
    Codec::Deflate { gzip: false, level: 6 },
    Codec::Deflate { gzip: true, level: 6 },
    Codec::Bzip2 { block_size: 1 },
    Codec::Zstd { level: 3 },
];

/// The first byte chooses the codec, and the rest is its input.
pub fn decoder(input: &[u8]) {
    let Some((&choice, stored)) = input.split_first() else { return };
    let codec = CODECS[usize::from(choice) % CODECS.len()];
    if let Ok(decoder) = codec::decoder(codec, io::Cursor::new(stored.to_vec())) {
        io::copy(&mut decoder.take(1 << 20), &mut io::sink()).ok();
    }
}

/// The first byte chooses the codec, the next two are the raw length, and the rest is a segment.
pub fn segment(input: &[u8]) {
    let Some((&[choice, high, low], stored)) = input.split_first_chunk() else { return };
    let raw_len = u16::from_be_bytes([high, low]).into();
    if let Ok(count) = count_segment(CODECS[usize::from(choice) % CODECS.len()], stored, raw_len) {
        assert!(2 * count as u64 <= raw_len);
    }
}

pub fn count_segment(codec: Codec, stored: &[u8], raw_len: u64) -> Result<usize> {
    count_records(Box::new(SegmentRun::new(0, codec, io::Cursor::new(stored.to_vec()), raw_len)?))
}

fn text_order() -> Arc<Order> {
    Arc::new(Order { fields: vec![Field::Text], terms: vec![Term::natural(0)] })
}

pub fn spill_run(file: &[u8]) -> BoxedRun<'_> {
    struct Bytes<'a>(&'a [u8]);
    impl Source for Bytes<'_> {
        fn fill(&mut self, out: &mut [u8]) -> Result<()> {
            self.0.read_exact(out).map_err(|_| self.damaged("truncated"))
        }

        fn damaged(&self, damage: &'static str) -> Error {
            Error::DamagedSpill { path: "spill0".into(), damage }
        }
    }
    Box::new(SpillRun::new(Bytes(file), file.len() as u64, BLOCK, Compression::Lz4))
}

pub fn count_records(run: BoxedRun) -> Result<usize> {
    let (mut cursor, mut count) = (Cursor::new(run), 0);
    while cursor.run.next_partition()?.is_some() {
        while cursor.advance()? {
            while cursor.in_record() {
                cursor.take(&mut [0; MIN_READ])?;
            }
            count += 1;
        }
    }
    Ok(count)
}
