//! Reads a [`Plan`] from the fields of an `io.spillway.NativePlan`.

use jni::objects::JObject;
use jni::strings::JNIString;
use jni::{Env, jni_sig, jni_str};

use super::host::{bytes, int_field};
use crate::error::{Error, Result};
use crate::fold::{Fold, Op, Type};
use crate::order::Order;
use crate::plan::{Codec, Combiner, KeyOrder, Plan, Stock};

/// In the order of Java's `Fold.Op` and `Fold.Type`.
const OPS: [Op; 8] = {
    use Op::*;
    [Sum, Min, Max, IfLess, IfLessOrEqual, IfGreater, IfGreaterOrEqual, First]
};
const TYPES: [Type; 7] = {
    use Type::*;
    [Int, Long, VInt, VLong, Float, Double, Opaque]
};

pub fn read(env: &mut Env, plan: &JObject) -> Result<Plan> {
    let encoded = int_field(env, plan, jni_str!("order"))?;
    let mut order = vec![0; encoded.len(env)?];
    encoded.get_region(env, 0, &mut order)?;
    let order = Order::decode(&order)?;
    let key = env.get_field(plan, jni_str!("cipherKey"), jni_sig!("[B"))?;
    let key = bytes(env, key)?;
    let mut number = |name: &str| -> Result<i64> {
        Ok(env.get_field(plan, JNIString::new(name), jni_sig!("J"))?.j()?)
    };
    let malformed = || Error::Malformed("plan");

    // In the order of Java's `CodecChoice.Kind`.
    let (level, buffer) = (number("codecLevel")? as i32, number("codecBuffer")? as usize);
    let codec = match number("codec")? {
        0 => Codec::None,
        1 => Codec::Snappy { buffer },
        2 => Codec::Lz4 { buffer, high: level > 0 },
        kind @ (3 | 4) => Codec::Deflate { gzip: kind == 4, level },
        5 => Codec::Bzip2 { block_size: level.clamp(1, 9) as u32 },
        6 => Codec::Zstd { level },
        7 => Codec::Callback,
        _ => return Err(malformed()),
    };
    let combiner = match usize::try_from(number("foldOp")?) {
        Ok(op) => Combiner::Fold(Fold {
            op: *OPS.get(op).ok_or_else(malformed)?,
            kind: *TYPES.get(number("foldType")? as usize).ok_or_else(malformed)?,
            start: number("foldStart")? as u64,
        }),
        Err(_) if number("callsCombiner")? != 0 => Combiner::Callback,
        Err(_) => Combiner::None,
    };
    Ok(Plan {
        partitions: number("partitions")? as u32,
        budget: number("budget")? as usize,
        container: Some(number("container")? as u64).filter(|&size| size > 0),
        batch_bytes: number("batchBytes")? as usize,
        order: if number("orderIsKnown")? != 0 {
            KeyOrder::Known(order)
        } else {
            KeyOrder::Described(order)
        },
        combiner,
        codec,
        cipher_key: Some(key).filter(|key| !key.is_empty()),
        file_mode: number("fileMode")? as u32,
        stock: Stock {
            buffer: number("stockBuffer")? as u64,
            soft_limit: number("stockSoftLimit")? as u64,
            min_spills_for_combine: number("minSpillsForCombine")?.max(0) as u64,
            max_spills: number("maxSpills")?.try_into().ok(),
        },
    })
}
