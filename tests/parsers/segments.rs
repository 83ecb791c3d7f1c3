//! Map output comes from other machines: whatever it holds, reading it ends, in little memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use proptest::prelude::*;
use spillway::base::MIB;
use spillway::codec::{self, Codec, Stretch};
use spillway::record::END_OF_SEGMENT;

use crate::targets::{self, CODECS, count_segment};
use crate::{bytes, seeded};

const RECORDS: usize = 60;

thread_local! {
    static LARGEST_ALLOCATION: Cell<usize> = const { Cell::new(0) };
}

struct Watching;

// SAFETY: every request goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_ALLOCATION.set(LARGEST_ALLOCATION.get().max(layout.size()));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watching = Watching;

fn raw() -> Vec<u8> {
    let records = (0..RECORDS as u8).flat_map(|n| [2, 3, b'k', n, b'a', b'b', n % 3]);
    records.chain(END_OF_SEGMENT).collect()
}

/// As the map side writes it, in two stretches.
fn stored(codec: Codec) -> Vec<u8> {
    let (mut raw, mut stream, mut stored) = (raw(), codec::stream(codec, None).unwrap(), vec![]);
    for (at, raw) in raw.chunks_mut(250).enumerate() {
        let mut packed = Vec::new();
        let len = codec::packer(codec).map_or(0, |mut it| it.append(raw, &mut packed, 0).unwrap());
        let stretch = Stretch { raw, packed: &mut packed[..len], first: at == 0, last: at == 1 };
        let mut emit = |bytes: &mut [u8]| {
            stored.extend_from_slice(bytes);
            Ok(())
        };
        stream.write(stretch, &mut emit).unwrap();
    }
    stored
}

#[test]
fn each_codec_reads_its_whole_segment_and_refuses_any_shorter_or_any_other_length() {
    let raw_len = raw().len() as u64;
    for codec in CODECS {
        let stored = stored(codec);
        assert_eq!(count_segment(codec, &stored, raw_len).unwrap(), RECORDS, "{codec:?}");
        for len in 0..stored.len() {
            assert!(count_segment(codec, &stored[..len], raw_len).is_err(), "{codec:?}, {len}");
        }
        for wrong in [0, 1, raw_len - 7, raw_len + 7, u64::MAX] {
            assert!(count_segment(codec, &stored, wrong).is_err(), "{codec:?}, {wrong}");
        }
    }
}

#[test]
fn pieces_that_were_packed_apart_are_one_segment() {
    for codec in [Codec::Lz4 { buffer: 128, high: false }, Codec::Zstd { level: 6 }] {
        let raw = raw();
        let pieces = raw.chunks(100).map(|piece| codec::pack_apart(codec, piece).unwrap());
        let stored = pieces.collect::<Vec<_>>().concat();
        assert_eq!(count_segment(codec, &stored, raw.len() as u64).unwrap(), RECORDS);
    }
}

#[test]
fn no_length_in_a_block_or_a_record_is_trusted_with_memory() {
    let huge = i32::MAX.to_be_bytes();
    let huge_block = [&huge[..], &[0, 0, 0, 5], &[0xff, 0xff, 0xff, 0xff, 0x07]].concat();
    let huge_key = [&[0x8c][..], &huge, &[0], &END_OF_SEGMENT].concat();
    for codec in CODECS {
        for stored in [[huge, huge].concat(), huge_block.clone(), huge_key.clone()] {
            assert!(count_segment(codec, &stored, u64::MAX).is_err());
            assert!(count_segment(codec, &stored, stored.len() as u64).is_err());
        }
    }
    assert!((1..MIB).contains(&LARGEST_ALLOCATION.get()));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn arbitrary_bytes_are_decoded_or_refused(input in bytes(200)) {
        targets::decoder(&input);
        targets::segment(&input);
    }

    #[test]
    fn a_changed_segment_is_read_or_refused(choice in 0..CODECS.len(), changes: [(usize, u8); 2]) {
        let mut stored = stored(CODECS[choice]);
        for (at, byte) in changes {
            let len = stored.len();
            stored[at % len] = byte;
        }
        let raw_len = (raw().len() as u16).to_be_bytes();
        targets::segment(&[&[choice as u8], &raw_len[..], &stored].concat());
        prop_assert!(LARGEST_ALLOCATION.get() < 4 * MIB);
    }
}
