//! What the encoders write, read by the libraries' own decoders as Hadoop would call them.

use std::io::Read;

use byteorder::{BigEndian, ByteOrder};
use proptest::prelude::*;
use proptest::sample::select;
use spillway::codec::Codec;
use spillway::ifile::{OUTPUT_BLOCK, Output, OutputFormat};
use spillway::record::END_OF_SEGMENT;
use zlib_rs::{Inflate, InflateFlush, Status};

use crate::input::{Input, inputs, seeded};
use crate::support::{Task, run_of, serialize};

/// Hadoop's reader fails on a frame whose either size is beyond its buffer.
fn read_frames(
    mut stored: &[u8],
    buffer: usize,
    decode: impl Fn(&[u8], usize) -> Vec<u8>,
) -> Vec<u8> {
    let mut raw = Vec::new();
    while !stored.is_empty() {
        let (len, size) =
            (BigEndian::read_u32(stored) as usize, BigEndian::read_u32(&stored[4..]) as usize);
        assert!(len > 0 && len <= buffer && size <= buffer);
        raw.extend(decode(&stored[8..8 + size], len));
        stored = &stored[8 + size..];
    }
    raw
}

fn decode(codec: Codec, stored: &[u8]) -> Vec<u8> {
    let mut raw = Vec::new();
    match codec {
        Codec::Snappy { buffer } => {
            raw = read_frames(stored, buffer, |frame, _| {
                snap::raw::Decoder::new().decompress_vec(frame).unwrap()
            });
        }
        Codec::Lz4 { buffer, .. } => {
            raw = read_frames(stored, buffer, |frame, len| {
                lz4::block::decompress(frame, Some(len as i32)).unwrap()
            });
        }
        Codec::Deflate { gzip, .. } => {
            // The largest window, and 16 more for a gzip header. One stream follows another.
            let (mut rest, mut out) = (stored, vec![0; OUTPUT_BLOCK]);
            while !rest.is_empty() {
                let mut stream = Inflate::new(true, if gzip { 15 + 16 } else { 15 });
                assert_eq!(
                    stream.decompress(rest, &mut out, InflateFlush::Finish),
                    Ok(Status::StreamEnd)
                );
                raw.extend_from_slice(&out[..stream.total_out() as usize]);
                rest = &rest[stream.total_in() as usize..];
            }
        }
        Codec::Bzip2 { .. } => {
            bzip2::read::BzDecoder::new(stored).read_to_end(&mut raw).unwrap();
        }
        Codec::Zstd { .. } => raw = zstd::decode_all(stored).unwrap(),
        Codec::None | Codec::Callback => raw = stored.to_vec(),
    }
    raw
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_segment_decodes_to_its_records(
        input in inputs(),
        codec in select(vec![
            Codec::None,
            Codec::Snappy { buffer: 8192 },
            Codec::Snappy { buffer: 256 << 10 },
            Codec::Lz4 { buffer: 8192, high: true },
            Codec::Lz4 { buffer: 256 << 10, high: false },
            Codec::Deflate { gzip: false, level: 0 },
            Codec::Deflate { gzip: false, level: 6 },
            Codec::Deflate { gzip: true, level: 1 },
            Codec::Bzip2 { block_size: 1 },
            Codec::Zstd { level: 3 },
        ]),
    ) {
        let input = Input { count: input.count.min(4_000), partitions: input.partitions.min(20), ..input };
        let mut records = input.records(|id| input.bytes_key(id));
        records.sort_by_key(|record| record.partition);
        let task = Task::new();
        let path = task.folder.path().join("file.out");
        let format = OutputFormat { codec, compressor: None, cipher_key: None, file_mode: 0o600 };
        let fill = |sink: &mut spillway::io::sink::Sink| sink.copy_run(&mut *run_of(&records));
        let _output = Output::write(&task.writer(input.partitions), &format, path.clone(), true, fill).unwrap();

        let (data, index) = (std::fs::read(&path).unwrap(), std::fs::read(path.with_extension("out.index")).unwrap());
        for (partition, entry) in (0..input.partitions).zip(index.chunks(24)) {
            let number = |at: usize| BigEndian::read_u64(&entry[at..]) as usize;
            let own: Vec<_> = records.iter().filter(|it| it.partition == partition).cloned().collect();
            let expected = [&serialize(&own)[..], &END_OF_SEGMENT].concat();
            prop_assert_eq!(number(8), expected.len());
            prop_assert!(decode(codec, &data[number(0)..][..number(16) - 4]) == expected);
        }
    }
}
