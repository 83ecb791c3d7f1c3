//! The traits that an `io.spillway.bridge.TaskHost` and an `io.spillway.codec.JavaCodec` serve.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use jni::objects::{JByteArray, JObject};
use jni::refs::Global;
use jni::signature::MethodSignature;
use jni::strings::JNIStr;
use jni::{Env, JValue, jni_sig, jni_str};

use super::error::upcall;
use crate::base::Result;
use crate::host::{Compressor, Files, Monitor};

/// An object that any of the JVM's threads can call.
pub struct JavaObject(pub Global<JObject<'static>>);

impl JavaObject {
    pub fn new(env: &Env, object: &JObject) -> Result<Self> {
        Ok(Self(env.new_global_ref(object)?))
    }

    pub fn unless_null(env: &Env, object: &JObject) -> Result<Option<Self>> {
        (!object.is_null()).then(|| Self::new(env, object)).transpose()
    }

    pub fn call(
        &self,
        name: &JNIStr,
        signature: MethodSignature,
        arguments: &[JValue],
    ) -> Result<()> {
        upcall(|env| env.call_method(&self.0, name, signature, arguments)?.v())
    }

    /// Java encodes a path as it does for its own files, which depends on the locale.
    pub fn call_for_path(
        &self,
        name: &JNIStr,
        signature: MethodSignature,
        arguments: &[JValue],
    ) -> Result<PathBuf> {
        upcall(|env| {
            let path = env.call_method(&self.0, name, signature, arguments)?.l()?;
            Ok(OsString::from_vec(bytes(env, path)?).into())
        })
    }
}

/// The contents of a `byte[]`.
fn bytes(env: &mut Env, array: JObject) -> jni::errors::Result<Vec<u8>> {
    env.convert_byte_array(env.cast_local::<JByteArray>(array)?)
}

pub fn long<'a>(number: u64) -> JValue<'a> {
    JValue::Long(number as i64)
}

impl Monitor for JavaObject {
    fn idle(&self) -> Result<()> {
        self.call(jni_str!("idle"), jni_sig!("()V"), &[])
    }

    fn progress(&self, bytes_read: u64, bytes_written: u64) -> Result<()> {
        self.call(jni_str!("progress"), jni_sig!("(JJ)V"), &[bytes_read, bytes_written].map(long))
    }
}

impl Files for JavaObject {
    fn spill_path(&self, size: u64) -> Result<PathBuf> {
        self.call_for_path(jni_str!("spillPath"), jni_sig!("(J)[B"), &[long(size)])
    }
}

impl Compressor for JavaObject {
    fn compress(&self, raw: &[u8], first: bool, last: bool) -> Result<Vec<u8>> {
        upcall(|env| {
            let raw = env.byte_array_from_slice(raw)?;
            let arguments = [(&raw).into(), first.into(), last.into()];
            let packed =
                env.call_method(&self.0, jni_str!("compress"), jni_sig!("([BZZ)[B"), &arguments)?;
            bytes(env, packed.l()?)
        })
    }
}
