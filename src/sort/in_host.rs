//! Sorts entries by the job's comparator, a block at a time, so that Java holds few keys at once.

use std::ops::Range;

use super::Entry;
use crate::base::Result;
use crate::host::Comparator;
use crate::merge::HostMerge;
use crate::record::Keys;

/// What Java holds of all the blocks together while it merges them.
const MERGE_KEYS: usize = 16 << 10;
const MERGE_BYTES: usize = 1 << 20;

pub fn sort_in_host(
    entries: &mut [Entry],
    spare: &mut [Entry],
    arena: &[u8],
    comparator: &dyn Comparator,
) -> Result<()> {
    if entries.len() < 2 {
        return Ok(());
    }
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut keys = Keys::default();
    for (at, entry) in entries.iter().enumerate() {
        keys.push(entry.key(arena));
        if keys.is_full() || at + 1 == entries.len() {
            let block = at + 1 - keys.count()..at + 1;
            for (sorted, index) in spare[block.clone()].iter_mut().zip(comparator.sort(&keys)?) {
                *sorted = entries[block.start + index as usize];
            }
            blocks.push(block);
            keys.clear();
        }
    }
    if blocks.len() == 1 {
        entries.copy_from_slice(&spare[..entries.len()]);
        return Ok(());
    }

    let (most_keys, most_bytes) = (MERGE_KEYS / blocks.len() + 16, MERGE_BYTES / blocks.len());
    let mut merge = HostMerge::start(comparator, blocks.len())?;
    for merged in entries {
        let picked = merge.pick(|block, keys| {
            for entry in spare[blocks[block].clone()].iter().take(most_keys) {
                keys.push(entry.key(arena));
                if keys.bytes.len() > most_bytes {
                    break;
                }
            }
        })?;
        let next = picked.and_then(|block| blocks[block].next());
        *merged = spare[next.expect("the host picks each key once")];
    }
    Ok(())
}
