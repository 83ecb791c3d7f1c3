//! What Java decided about a reduce task. `io.spillway.reduce.ReduceSpec` is its twin.

use serde::{Deserialize, Serialize};

use crate::base::process::Container;
use crate::codec::Codec;
use crate::order::OrderSpec;
use crate::spill::Compression;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReduceSpec {
    pub maps: usize,
    pub order: OrderSpec,
    pub codec: Codec,
    pub spill_compression: Compression,
    /// The AES key, if intermediate data is encrypted.
    pub cipher_key: Option<Vec<u8>>,
    /// The most native memory for stored segments and the merge together, in bytes, and what that
    /// can shrink to when the container fills up.
    pub most_native: usize,
    pub least_native: usize,
    pub container: Option<Container>,
    /// Whether each segment is decoded once on arrival, so that a bad stream fails its fetch.
    pub tries_streams: bool,
}
