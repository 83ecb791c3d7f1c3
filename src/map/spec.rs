//! What Java decided about a map task. `io.spillway.map.MapSpec` is its twin.

use serde::{Deserialize, Serialize};

use crate::base::process::Container;
use crate::codec::Codec;
use crate::fold::Fold;
use crate::order::OrderSpec;
use crate::spill::Compression;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MapSpec {
    pub partitions: u32,
    /// The host sends a batch once it holds this many bytes.
    pub batch_bytes: usize,
    pub order: OrderSpec,
    pub combiner: Combining,
    pub codec: Codec,
    pub spill_compression: Compression,
    /// Whether the job sets a limit on its use of local disks.
    pub disk_is_limited: bool,
    /// The AES key, if intermediate data is encrypted.
    pub cipher_key: Option<Vec<u8>>,
    /// The permission bits of the output and its index.
    pub file_mode: u32,
    pub memory: Memory,
    pub stock: Stock,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "UPPERCASE", deny_unknown_fields)]
pub enum Combining {
    None,
    Fold {
        fold: Fold,
    },
    /// With `prefold`, the values of identical keys may be folded on their way to the combiner.
    Callback {
        prefold: Option<Fold>,
    },
}

/// In bytes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Memory {
    /// What it takes to hold all that stock would hold.
    pub wanted: usize,
    /// The most native memory, and what that can shrink to when the container fills up.
    pub most_native: usize,
    pub least_native: usize,
    /// The most of the host's heap, with the most native memory and with the least.
    pub heap: usize,
    pub most_heap: usize,
    pub container: Option<Container>,
}

/// The settings by which the stock collector would have spilled.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Stock {
    pub buffer: u64,
    pub soft_limit: u64,
    pub min_spills_for_combine: u64,
    pub max_spills: Option<u64>,
}
