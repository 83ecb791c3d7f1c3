//! How the budget is divided, and how much memory the task's processes hold.

use std::fs;

use crate::buffer::MAX_CAPACITY;
use crate::cursor;
use crate::io::pipe::BLOCKS;
use crate::plan::{Codec, Plan};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// One for the mapper to hand over while the others wait or are taken in.
pub const BATCHES: usize = 4;

/// As large as stock's Snappy and LZ4 blocks, so that they compress as well.
pub const OUTPUT_BLOCK: usize = 256 * KIB;

/// Sorting slows down as a buffer outgrows the caches, so a large budget makes more buffers.
const GOOD_BUFFER: usize = 64 * MIB;

/// With only two, one thread stands idle whenever the other has one buffer and the next is full.
const MIN_BUFFERS: usize = 3;
const MAX_BUFFERS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub buffers: usize,
    pub buffer: usize,
    pub spill_block: usize,
    /// What one spill takes in a merge.
    pub spill_reader: usize,
    /// Batches, blocks in the pipe, and tables by partition.
    pub working: usize,
    /// The state of a stream codec, which exists only while the output is written.
    pub codec: usize,
}

impl Sizes {
    pub fn of(plan: &Plan) -> Self {
        let spill_block = (plan.budget / 384).clamp(32 * KIB, 128 * KIB);
        let per_block = match plan.codec {
            Codec::None => OUTPUT_BLOCK,
            Codec::Deflate { .. } => 5 * OUTPUT_BLOCK,
            _ => 2 * OUTPUT_BLOCK,
        };
        let buffers = (plan.budget / GOOD_BUFFER)
            .clamp(MIN_BUFFERS, MAX_BUFFERS)
            .max(plan.budget.div_ceil(MAX_CAPACITY));
        let per_partition = 4 * buffers + 2 * 12;
        let working = (BATCHES + 1) * 3 * plan.batch_bytes
            + BLOCKS * per_block
            + per_partition * plan.partitions as usize;
        // Under about 6 MiB the working memory comes on top of the budget.
        let for_buffers = plan.budget.saturating_sub(working).max(plan.budget / 2).max(MIB);
        let codec = match plan.codec {
            Codec::Bzip2 { block_size } => block_size as usize * 800 * KIB + MIB,
            Codec::Zstd { level: ..=6 } => 6 * MIB,
            Codec::Zstd { .. } => 22 * MIB,
            _ => 0,
        };
        let spill_reader = spill_block + cursor::WINDOW + 16 * KIB;
        Self { buffers, buffer: for_buffers / buffers, spill_block, spill_reader, working, codec }
    }
}

/// The resident bytes of this process and its descendants, added up as YARN does it.
pub fn tree_resident() -> u64 {
    // SAFETY: `sysconf` takes no pointer and has no precondition; std does not expose it.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let (mut processes, mut pages) = (vec![String::from("self")], 0);
    // A process or thread that has just ended holds nothing, so failed reads are skipped.
    while let Some(process) = processes.pop() {
        let sizes = fs::read_to_string(format!("/proc/{process}/statm")).unwrap_or_default();
        pages += sizes.split(' ').nth(1).and_then(|resident| resident.parse().ok()).unwrap_or(0);
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten()
        {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            processes.extend(children.split_whitespace().map(String::from));
        }
    }
    pages * page
}
