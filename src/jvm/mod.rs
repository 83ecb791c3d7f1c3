//! The JNI entry points of `io.spillway.Native`. Nothing outside this module knows of the JVM.

mod batch;
mod error;
mod host;
mod logger;
mod plan;

use std::sync::Arc;

use jni::objects::{JByteArray, JClass, JIntArray, JObject, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned};

use crate::collector::Collector;
use crate::error::Result;
use crate::host::CombinerChannel;
use batch::JavaBatch;
use error::ThrowIoException;
use host::JavaHost;

fn entry<'local, T: Default + 'local>(
    mut env: EnvUnowned<'local>,
    work: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(work).resolve::<ThrowIoException>()
}

/// # Safety
/// `handle` came from `open` and has not been given to `free`. `Engine` sees to that.
unsafe fn collector<'a>(handle: jlong) -> &'a Collector {
    // SAFETY: the caller's promise. A collector is only ever used through shared references.
    unsafe { &*(handle as *const Collector) }
}

/// # Safety
/// `handle` is the argument of a `combine` call that has not returned. `CombinerBridge` sees to that.
unsafe fn channel<'a>(handle: jlong) -> &'a dyn CombinerChannel {
    // SAFETY: the caller's promise; `JavaHost::combine` keeps the reference alive for the call.
    unsafe { *(handle as *const &dyn CombinerChannel) }
}

// SAFETY (each `no_mangle` below): the JVM finds these by name, and names that start with our
// package cannot clash with another library's.

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_Native_version<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    entry(env, |env| Ok(env.new_string(env!("CARGO_PKG_VERSION"))?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_Native_open(
    env: EnvUnowned,
    _: JClass,
    plan: JObject,
    host: JObject,
    debug: bool,
) -> jlong {
    entry(env, |env| {
        logger::install(debug);
        let collector =
            Collector::new(plan::read(env, &plan)?, Arc::new(JavaHost::new(env, &host)?))?;
        Ok(Box::into_raw(Box::new(collector)) as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_collect(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    frames: JIntArray,
    count: jint,
) {
    // SAFETY: see `collector`.
    entry(env, |env| {
        unsafe { collector(handle) }.collect(&JavaBatch::new(env, &bytes, &frames, count)?)
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_work(env: EnvUnowned, _: JClass, handle: jlong) {
    entry(env, |_| {
        // SAFETY: see `collector`.
        unsafe { collector(handle) }.work();
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_finish(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) -> jlong {
    // SAFETY: see `collector`.
    entry(env, |_| Ok(unsafe { collector(handle) }.finish()? as jlong))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_stop(env: EnvUnowned, _: JClass, handle: jlong) {
    entry(env, |_| {
        // SAFETY: see `collector`.
        unsafe { collector(handle) }.stop();
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_free(env: EnvUnowned, _: JClass, handle: jlong) {
    entry(env, |_| {
        // SAFETY: `open` made the box, and `Engine` frees it once, after its last user has left.
        drop(unsafe { Box::from_raw(handle as *mut Collector) });
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_pull(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    offset: jint,
) -> jint {
    entry(env, |env| {
        let mut len = 0;
        // SAFETY: see `channel`.
        unsafe { channel(handle) }.pull(&mut |records| {
            len = records.len() as jint;
            Ok(bytes.set_region(env, offset, bytemuck::cast_slice(records))?)
        })?;
        Ok(len)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_Native_push(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    frames: JIntArray,
    count: jint,
) {
    // SAFETY: see `channel`.
    entry(env, |env| {
        unsafe { channel(handle) }.push(&JavaBatch::new(env, &bytes, &frames, count)?)
    });
}
