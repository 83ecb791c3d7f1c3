//! Quick, seeded runs of the fuzz targets.

mod segments;
mod targets;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spillway::base::Error;
use spillway::order::Order;
use spillway::spill;

/// Small bytes are the likeliest to be valid lengths and kinds.
fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(prop_oneof![4 => 0..12u8, 1 => any::<u8>()], 0..most)
}

/// The contents of a block that holds `records` as partition 2.
fn contents(records: &[u8]) -> Vec<u8> {
    [records, [2, records.len() as u32, 1].map(u32::to_le_bytes).as_flattened()].concat()
}

fn seeded() -> ProptestConfig {
    let (cases, rng_seed) = (2000, RngSeed::Fixed(1));
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_batch_is_refused_or_kept_whole(input in bytes(700)) {
        targets::batch(&input);
    }

    #[test]
    fn arbitrary_bytes_are_no_spill(input in bytes(200)) {
        targets::spill_file(&input);
        prop_assert!(input.is_empty() || targets::count_records(targets::spill_run(&input)).is_err());
    }

    #[test]
    fn merging_blocks_keeps_their_records_or_fails(first: u8, records in bytes(40)) {
        targets::spill_blocks(&[&[first], &contents(&records)[..]].concat());
    }

    #[test]
    fn normalizing_reads_nothing_past_the_key(
        field in proptest::sample::select(vec!["BYTE", "INT", "V_LONG", "ZIGZAG", "ZIGZAG_TEXT", "TINY", "DOUBLE", "TEXT", "UTF", "BYTES", "REST"]),
        reading in proptest::sample::select(vec!["NATURAL", "RAW", "CASE_FOLDED", "DECIMAL", "SIGNED"]),
        key in bytes(30),
    ) {
        let order = format!(
            r#"{{"fields":[{{"kind":"{field}"}}],"terms":[{{"field":0,"reading":"{reading}","descending":false}}]}}"#
        );
        prop_assert!(serde_json::from_str::<Order>(&order).is_ok());
        targets::key_order(&[order.as_bytes(), &[0xfe], &key[..]].concat());
    }
}

#[test]
fn every_flipped_bit_and_truncation_of_a_spill_is_noticed() {
    let contents = contents(b"\x02\x01abc\x00\x00");
    let file = [&spill::header(&contents, contents.len()), &contents[..]].concat();
    let count = |file: &[u8]| targets::count_records(targets::spill_run(file));
    assert_eq!(count(&file).unwrap(), 2);
    for bit in 0..8 * file.len() {
        let mut flipped = file.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(count(&flipped), Err(Error::DamagedSpill { .. })));
    }
    for len in 1..file.len() {
        assert!(matches!(
            count(&file[..len]),
            Err(Error::DamagedSpill { damage: "truncated", .. })
        ));
    }
}
