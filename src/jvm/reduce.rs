//! The entry points of `io.spillway.reduce.ReduceSession`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use jni::objects::{JByteArray, JClass, JObject, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned};

use super::comparator::JavaKeyWork;
use super::task::JavaObject;
use super::{entry, logger, read_spec};
use crate::base::Result;
use crate::host::Supervisor;
use crate::reduce::{Header, Shuffle, Verdict};

/// What `open` returned. `Session` passes it only until it has been given to `free`.
#[repr(transparent)]
struct Handle(jlong);

impl Handle {
    fn shuffle(&self) -> &Shuffle {
        // SAFETY: only the JVM makes a `Handle`, as an argument, and its box outlasts that call. A
        // shuffle is only ever used through shared references.
        unsafe { &*(self.0 as *const Shuffle) }
    }
}

fn damage<'local>(env: &mut Env<'local>, verdict: Verdict) -> Result<JString<'local>> {
    Ok(verdict.err().map(|damage| env.new_string(damage)).transpose()?.unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_open(
    env: EnvUnowned,
    _: JClass,
    spec: JString,
    host: JObject,
    order: JObject,
) -> jlong {
    entry(env, |env| {
        logger::install()?;
        let host = Arc::new(JavaObject::new(env, &host)?);
        let supervisor = Supervisor::new(host.clone());
        let comparator = JavaObject::unless_null(env, &order)?;
        let comparator =
            comparator.map(|it| Arc::new(JavaKeyWork::new(it, supervisor.clone())) as _);
        let shuffle = Shuffle::new(read_spec(env, &spec)?, supervisor, host, comparator)?;
        Ok(Box::into_raw(Box::new(shuffle)) as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_begin(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
    fetch: jint,
    map: jint,
    stored_len: jlong,
    raw_len: jlong,
) {
    let header = Header { map: map as u32, stored_len: stored_len as u64, raw_len: raw_len as u64 };
    entry(env, |_| {
        handle.shuffle().fetches.begin(fetch, header);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_append(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
    fetch: jint,
    bytes: JByteArray,
    len: jint,
) {
    entry(env, |env| {
        let copy = |out: &mut [u8]| Ok(bytes.get_region(env, 0, bytemuck::cast_slice_mut(out))?);
        handle.shuffle().fetches.append(fetch, len as usize, copy)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_end<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle,
    fetch: jint,
    has_crc: bool,
    crc: jint,
) -> JString<'local> {
    entry(env, |env| {
        damage(env, handle.shuffle().fetches.end(fetch, has_crc.then_some(crc as u32))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_endInPlace<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle,
    fetch: jint,
    file: JByteArray,
    offset: jlong,
    crc: jint,
) -> JString<'local> {
    entry(env, |env| {
        let file = OsString::from_vec(env.convert_byte_array(&file)?).into();
        damage(env, handle.shuffle().fetches.end_in_place(fetch, file, offset as u64, crc as u32)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_commit(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
    fetch: jint,
) {
    entry(env, |_| handle.shuffle().commit(fetch));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_abort(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
    fetch: jint,
) {
    entry(env, |_| {
        handle.shuffle().fetches.remove(fetch);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_turn(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
) -> bool {
    entry(env, |_| Ok(handle.shuffle().turn()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_startLastMerge(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
) -> jint {
    entry(env, |_| Ok(handle.shuffle().start_last_merge()? as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_pull(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
    batch: JByteArray,
) -> jint {
    entry(env, |env| {
        handle.shuffle().pull(|records| {
            batch.set_region(env, 0, bytemuck::cast_slice(records))?;
            Ok(records.len() as jint)
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_summarize(
    env: EnvUnowned,
    _: JClass,
    handle: Handle,
) -> jlong {
    entry(env, |_| Ok(handle.shuffle().summarize()? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_route<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle,
) -> JString<'local> {
    entry(env, |env| Ok(env.new_string(handle.shuffle().tally().route.name())?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_stop(
    env: EnvUnowned,
    _: JObject,
    handle: Handle,
) {
    entry(env, |_| {
        handle.shuffle().stop();
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_free(
    env: EnvUnowned,
    _: JObject,
    handle: Handle,
) {
    entry(env, |_| {
        // SAFETY: `open` made the box, and `Session` frees it once, after its last user has left.
        drop(unsafe { Box::from_raw(handle.0 as *mut Shuffle) });
        Ok(())
    });
}
