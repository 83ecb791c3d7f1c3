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

    /// Calls a method that takes keys and returns numbers.
    fn call_with_keys(&self, name: &JNIStr, keys: &Keys) -> Result<Vec<i32>> {
        upcall(|env| {
            // Under stock a value follows each key, so a comparator may read a little too far.
            let bytes = JByteArray::new(env, keys.bytes.len() + PADDING)?;
            bytes.set_region(env, 0, bytemuck::cast_slice(&keys.bytes))?;
            let ends = JIntArray::new(env, keys.count())?;
            ends.set_region(env, 0, &keys.ends)?;
            let arguments = [(&bytes).into(), (&ends).into()];
            let numbers = env.call_method(&self.0, name, jni_sig!("([B[I)[I"), &arguments)?;
            ints(env, numbers)
        })
    }
}

/// The contents of an `int[]`.
pub fn ints(env: &mut Env, array: JValueOwned) -> JniResult<Vec<i32>> {
    let array = env.cast_local::<JIntArray>(array.l()?)?;
    let mut numbers = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut numbers)?;
    Ok(numbers)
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
        self.call_with_keys(jni_str!("compareNeighbours"), keys)
    }

    fn sort(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.call_with_keys(jni_str!("sort"), keys)
    }

    fn start_merge(&self, sources: usize) -> Result<()> {
        self.call(jni_str!("startMerge"), jni_sig!("(I)V"), &[(sources as i32).into()])
    }

    fn feed_merge(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.call_with_keys(jni_str!("feedMerge"), keys)
    }
}
