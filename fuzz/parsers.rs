//! `cargo fuzz run --sanitizer none parsers`. The first byte chooses the parser.

#![no_main]

#[path = "../tests/parsers/targets.rs"]
mod targets;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let parsers = [
        targets::batch,
        targets::spill_file,
        targets::spill_blocks,
        targets::key_order,
        targets::decoder,
        targets::segment,
    ];
    if let Some((&choice, input)) = input.split_first() {
        parsers[usize::from(choice) % parsers.len()](input);
    }
});
