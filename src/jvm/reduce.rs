//! The entry points of `io.spillway.reduce.ReduceSession`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;

use jni::objects::{JByteArray, JClass, JObject, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned};

use super::comparator::JavaKeyWork;
use super::handle::{Handle, into_raw};
use super::task::JavaObject;
use super::{echo, entry, infallible_entry, logger, read_spec};
use crate::base::Result;
use crate::host::Supervisor;
use crate::reduce::{Header, ReduceSpec, Shuffle, Verdict};

fn damage<'local>(env: &mut Env<'local>, verdict: Verdict) -> Result<JString<'local>> {
    Ok(verdict.err().map(|damage| env.new_string(damage)).transpose()?.unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_echo<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    spec: JString,
) -> JString<'local> {
    echo::<ReduceSpec>(env, &spec)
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
        Ok(into_raw(shuffle))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_begin(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
    fetch: jint,
    map: jint,
    stored_len: jlong,
    raw_len: jlong,
) {
    let header = Header { map: map as u32, stored_len: stored_len as u64, raw_len: raw_len as u64 };
    infallible_entry(env, || handle.fetches.begin(fetch, header));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_append(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
    fetch: jint,
    bytes: JByteArray,
    len: jint,
) {
    entry(env, |env| {
        let copy = |out: &mut [u8]| Ok(bytes.get_region(env, 0, bytemuck::cast_slice_mut(out))?);
        handle.fetches.append(fetch, len as usize, copy)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_end<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle<Shuffle>,
    fetch: jint,
    has_crc: bool,
    crc: jint,
) -> JString<'local> {
    entry(env, |env| damage(env, handle.fetches.end(fetch, has_crc.then_some(crc as u32))?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_endInPlace<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle<Shuffle>,
    fetch: jint,
    file: JByteArray,
    offset: jlong,
    crc: jint,
) -> JString<'local> {
    entry(env, |env| {
        let file = OsString::from_vec(env.convert_byte_array(&file)?).into();
        damage(env, handle.fetches.end_in_place(fetch, file, offset as u64, crc as u32)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_commit(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
    fetch: jint,
) {
    entry(env, |_| handle.commit(fetch));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_abort(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
    fetch: jint,
) {
    infallible_entry(env, || drop(handle.fetches.remove(fetch)));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_turn(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
) -> bool {
    entry(env, |_| Ok(handle.turn()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_startLastMerge(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
) -> jint {
    entry(env, |_| Ok(handle.start_last_merge()? as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_pull(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
    batch: JByteArray,
) -> jint {
    entry(env, |env| {
        handle.pull(|records| {
            batch.set_region(env, 0, bytemuck::cast_slice(records))?;
            Ok(records.len() as jint)
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_summarize(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Shuffle>,
) -> jlong {
    entry(env, |_| Ok(handle.summarize()? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_route<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle<Shuffle>,
) -> JString<'local> {
    entry(env, |env| Ok(env.new_string(handle.tally().route.name())?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_stop(
    env: EnvUnowned,
    _: JObject,
    handle: Handle<Shuffle>,
) {
    infallible_entry(env, || handle.stop());
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_reduce_ReduceSession_free(
    env: EnvUnowned,
    _: JObject,
    handle: Handle<Shuffle>,
) {
    infallible_entry(env, || handle.free());
}
