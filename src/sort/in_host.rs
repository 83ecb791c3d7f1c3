//! Sorts entries by the job's comparator, a block at a time, so that Java holds few keys at once.
//!
//! Keys of a block that tie stay together from then on, and only the first of them is merged.

use std::ops::Range;

use super::Entry;
use crate::base::Result;
use crate::host::Comparator;
use crate::merge::HostMerge;
use crate::record::Keys;

/// What Java holds of all the blocks together while it merges them.
const MERGE_KEYS: usize = 16 << 10;
const MERGE_BYTES: usize = 1 << 20;

/// However many blocks there are, a call into Java brings this many keys of one.
const FEWEST_FED: usize = 16;

/// An entry's prefix is of no use here, and says instead whether its key ties with the one before.
const TIES: u64 = 1;

pub fn sort_in_host(
    entries: &mut [Entry],
    spare: &mut [Entry],
    arena: &[u8],
    comparator: &dyn Comparator,
) -> Result<()> {
    if entries.len() < 2 {
        return Ok(());
    }
    let spare = &mut spare[..entries.len()];
    let blocks = sort_blocks(entries, spare, arena, comparator)?;
    if blocks.len() == 1 {
        entries.copy_from_slice(spare);
        return Ok(());
    }
    merge_blocks(blocks, spare, entries, arena, comparator)
}

fn sort_blocks(
    entries: &[Entry],
    sorted: &mut [Entry],
    arena: &[u8],
    comparator: &dyn Comparator,
) -> Result<Vec<Range<usize>>> {
    let (mut blocks, mut keys) = (Vec::new(), Keys::default());
    for (at, entry) in entries.iter().enumerate() {
        keys.push(entry.key(arena));
        if keys.is_full() || at + 1 == entries.len() {
            let block = at + 1 - keys.count()..at + 1;
            for (sorted, index) in sorted[block.clone()].iter_mut().zip(comparator.sort(&keys)?) {
                let (prefix, index) = if index < 0 { (TIES, !index) } else { (!TIES, index) };
                *sorted = Entry { prefix, ..entries[block.start + index as usize] };
            }
            blocks.push(block);
            keys.clear();
        }
    }
    Ok(blocks)
}

fn merge_blocks(
    mut blocks: Vec<Range<usize>>,
    sorted: &[Entry],
    merged: &mut [Entry],
    arena: &[u8],
    comparator: &dyn Comparator,
) -> Result<()> {
    let most_keys = FEWEST_FED.max(MERGE_KEYS / blocks.len());
    let most_bytes = MERGE_BYTES / blocks.len();
    let mut merge = HostMerge::start(comparator, blocks.len())?;
    let mut done = 0;
    while done < merged.len() {
        let picked = merge.pick(|block, keys| {
            let firsts = sorted[blocks[block].clone()].iter().filter(|entry| entry.prefix != TIES);
            for entry in firsts.take(most_keys) {
                keys.push(entry.key(arena));
                if keys.bytes.len() > most_bytes {
                    break;
                }
            }
        })?;
        let block = &mut blocks[picked.expect("the host picks each key once")];
        loop {
            merged[done] = sorted[block.start];
            (done, block.start) = (done + 1, block.start + 1);
            if block.start == block.end || sorted[block.start].prefix != TIES {
                break;
            }
        }
    }
    Ok(())
}
