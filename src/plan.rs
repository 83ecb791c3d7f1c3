//! What Java decided about a task. No configuration key or class name gets this far.

use crate::fold::Fold;
use crate::order::Order;

#[derive(Clone)]
pub struct Plan {
    pub partitions: u32,
    /// All the native memory that the task may use, in bytes.
    pub budget: usize,
    /// The resident size at which the task's processes would be killed.
    pub container: Option<u64>,
    /// The host sends a batch once it holds this many bytes.
    pub batch_bytes: usize,
    pub order: KeyOrder,
    pub combiner: Combiner,
    pub codec: Codec,
    /// The AES key, if intermediate data is encrypted.
    pub cipher_key: Option<Vec<u8>>,
    /// The permission bits of the output and its index.
    pub file_mode: u32,
    pub stock: Stock,
}

#[derive(Clone)]
pub enum KeyOrder {
    Known(Order),
    /// Only the job's comparator knows it. These are the likely fields, and terms if there is a hint.
    Described(Order),
}

#[derive(Clone, Copy, Debug)]
pub enum Combiner {
    None,
    Fold(Fold),
    Callback,
}

impl Combiner {
    /// Whether it matters how often this combiner runs, so that it must keep to stock's spills.
    pub fn follows_stock(self) -> bool {
        match self {
            Self::None => false,
            Self::Fold(fold) => !fold.is_exact(),
            Self::Callback => true,
        }
    }

    pub fn fold(self) -> Option<Fold> {
        match self {
            Self::Fold(fold) => Some(fold),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Codec {
    None,
    /// `buffer` is the size of the reader's buffers, which every chunk must fit.
    Snappy {
        buffer: usize,
    },
    Lz4 {
        buffer: usize,
        high: bool,
    },
    Deflate {
        gzip: bool,
        level: i32,
    },
    Bzip2 {
        block_size: u32,
    },
    Zstd {
        level: i32,
    },
    /// The host compresses.
    Callback,
}

/// The settings by which the stock collector would have spilled.
#[derive(Clone, Copy, Debug)]
pub struct Stock {
    pub buffer: u64,
    pub soft_limit: u64,
    pub min_spills_for_combine: u64,
    pub max_spills: Option<u64>,
}
