//! The job's combiner, behind an `io.spillway.bridge.CombinerBridge`, and that class's way back.

use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{jint, jlong};
use jni::{EnvUnowned, JValue, jni_sig, jni_str};

use super::batch::JavaBatch;
use super::entry;
use super::task::JavaObject;
use crate::base::Result;
use crate::host::{Combiner, CombinerChannel};

impl Combiner for JavaObject {
    fn combine(&self, channel: &dyn CombinerChannel) -> Result<()> {
        self.call(jni_str!("combine"), jni_sig!("(J)V"), &[JValue::Long(&raw const channel as i64)])
    }
}

/// # Safety
/// `handle` is the argument of a `combine` call that has not returned. `CombinerBridge` sees to that.
unsafe fn channel<'a>(handle: jlong) -> &'a dyn CombinerChannel {
    // SAFETY: the caller's promise; `combine` above keeps the reference alive for the call.
    unsafe { *(handle as *const &dyn CombinerChannel) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_bridge_Native_pull(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    offset: jint,
    most: jint,
) -> jint {
    entry(env, |env| {
        let mut len = 0;
        // SAFETY: see `channel`.
        unsafe { channel(handle) }.pull(most as usize, &mut |records| {
            len = records.len() as jint;
            Ok(bytes.set_region(env, offset, bytemuck::cast_slice(records))?)
        })?;
        Ok(len)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_bridge_Native_push(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    batch: JObject,
) {
    // SAFETY: see `channel`.
    entry(env, |env| unsafe { channel(handle) }.push(&JavaBatch::new(env, &batch)?));
}
