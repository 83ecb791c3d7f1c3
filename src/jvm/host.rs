//! The [`Host`] that calls the methods of an `io.spillway.Callbacks`.

use std::path::PathBuf;

use jni::errors::Result as JniResult;
use jni::objects::{JByteArray, JIntArray, JObject, JString};
use jni::refs::Global;
use jni::signature::MethodSignature;
use jni::strings::JNIStr;
use jni::{Env, JValue, JValueOwned, jni_sig, jni_str};

use super::error::upcall;
use crate::error::Result;
use crate::host::{CombinerChannel, Host};
use crate::order::Keys;
use crate::record::PADDING;

pub struct JavaHost(Global<JObject<'static>>);

impl JavaHost {
    pub fn new(env: &Env, callbacks: &JObject) -> Result<Self> {
        Ok(Self(env.new_global_ref(callbacks)?))
    }

    fn call(&self, name: &JNIStr, signature: MethodSignature, arguments: &[JValue]) -> Result<()> {
        upcall(|env| env.call_method(&self.0, name, signature, arguments)?.v())
    }

    fn call_for_path(
        &self,
        name: &JNIStr,
        signature: MethodSignature,
        arguments: &[JValue],
    ) -> Result<PathBuf> {
        upcall(|env| {
            let path = env.call_method(&self.0, name, signature, arguments)?.l()?;
            Ok(env.cast_local::<JString>(path)?.try_to_string(env)?.into())
        })
    }

    /// The `io.spillway.order.JavaOrder`.
    fn order<'local>(&self, env: &mut Env<'local>) -> JniResult<JObject<'local>> {
        env.call_method(
            &self.0,
            jni_str!("order"),
            jni_sig!("()Lio/spillway/order/JavaOrder;"),
            &[],
        )?
        .l()
    }

    /// Hands keys to one of its methods, and returns that method's results.
    fn call_with_keys(&self, name: &JNIStr, keys: &Keys, for_merge: bool) -> Result<Vec<i32>> {
        upcall(|env| {
            let order = self.order(env)?;
            // Under stock a value follows each key, so a comparator may read a little too far.
            let (size, count) = ((keys.bytes.len() + PADDING) as i32, keys.count() as i32);
            let signature = jni_sig!("(ZII)Lio/spillway/order/KeyBatch;");
            let arguments = [for_merge.into(), size.into(), count.into()];
            let batch =
                env.call_method(&order, jni_str!("keyBatch"), signature, &arguments)?.l()?;
            let bytes = env.get_field(&batch, jni_str!("bytes"), jni_sig!("[B"))?.l()?;
            env.cast_local::<JByteArray>(bytes)?.set_region(
                env,
                0,
                bytemuck::cast_slice(&keys.bytes),
            )?;
            int_field(env, &batch, jni_str!("ends"))?.set_region(env, 0, &keys.ends)?;

            let mut results =
                vec![0; env.call_method(&order, name, jni_sig!("()I"), &[])?.i()? as usize];
            int_field(env, &order, jni_str!("results"))?.get_region(env, 0, &mut results)?;
            Ok(results)
        })
    }
}

pub fn int_field<'local>(
    env: &mut Env<'local>,
    object: &JObject,
    name: &JNIStr,
) -> JniResult<JIntArray<'local>> {
    let array = env.get_field(object, name, jni_sig!("[I"))?.l()?;
    env.cast_local::<JIntArray>(array)
}

/// The contents of a `byte[]`.
pub fn bytes(env: &mut Env, array: JValueOwned) -> JniResult<Vec<u8>> {
    env.convert_byte_array(env.cast_local::<JByteArray>(array.l()?)?)
}

fn long<'a>(number: u64) -> JValue<'a> {
    JValue::Long(number as i64)
}

impl Host for JavaHost {
    fn check_interrupt(&self) -> Result<()> {
        self.call(jni_str!("checkInterrupt"), jni_sig!("()V"), &[])
    }

    fn progress(&self, bytes_read: u64, bytes_written: u64, merged: f32) -> Result<()> {
        self.call(
            jni_str!("progress"),
            jni_sig!("(JJF)V"),
            &[long(bytes_read), long(bytes_written), merged.into()],
        )
    }

    fn count(&self, spilled: u64, fold_input: u64, fold_output: u64) -> Result<()> {
        self.call(
            jni_str!("count"),
            jni_sig!("(JJJ)V"),
            &[spilled, fold_input, fold_output].map(long),
        )
    }

    fn spill_path(&self, number: u32, size: u64) -> Result<PathBuf> {
        let arguments = [(number as i32).into(), long(size)];
        self.call_for_path(jni_str!("spillPath"), jni_sig!("(IJ)Ljava/lang/String;"), &arguments)
    }

    fn spare_disk(&self) -> Result<u64> {
        upcall(|env| {
            Ok(env.call_method(&self.0, jni_str!("spareDisk"), jni_sig!("()J"), &[])?.j()? as u64)
        })
    }

    fn output_path(&self, size: u64) -> Result<PathBuf> {
        self.call_for_path(jni_str!("outputPath"), jni_sig!("(J)Ljava/lang/String;"), &[long(size)])
    }

    fn combine(&self, channel: &dyn CombinerChannel) -> Result<()> {
        self.call(jni_str!("combine"), jni_sig!("(J)V"), &[JValue::Long(&raw const channel as i64)])
    }

    fn compress(&self, raw: &[u8], first: bool, last: bool) -> Result<Vec<u8>> {
        upcall(|env| {
            let raw = env.byte_array_from_slice(raw)?;
            let arguments = [(&raw).into(), first.into(), last.into()];
            let packed =
                env.call_method(&self.0, jni_str!("compress"), jni_sig!("([BZZ)[B"), &arguments)?;
            bytes(env, packed)
        })
    }

    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.call_with_keys(jni_str!("compareNeighbours"), keys, false)
    }

    fn sort(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.call_with_keys(jni_str!("sort"), keys, false)
    }

    fn start_merge(&self, sources: usize) -> Result<()> {
        upcall(|env| {
            let (order, arguments) = (self.order(env)?, [(sources as i32).into()]);
            env.call_method(order, jni_str!("startMerge"), jni_sig!("(I)V"), &arguments)?.v()
        })
    }

    fn feed_merge(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.call_with_keys(jni_str!("feedMerge"), keys, true)
    }
}
