//! The entry points of `io.spillway.map.MapSession`, and what it asks of a `MapHost`.

use std::path::PathBuf;
use std::sync::Arc;

use jni::objects::{JClass, JObject, JString};
use jni::sys::jlong;
use jni::{EnvUnowned, jni_sig, jni_str};

use super::batch::JavaBatch;
use super::comparator::JavaKeyWork;
use super::heap::JavaHeap;
use super::task::{JavaObject, long};
use super::{entry, logger, read_spec};
use crate::base::Result;
use crate::host::Supervisor;
use crate::map::{Collector, MapHost, MapSpec, MapTask};

impl MapTask for JavaObject {
    fn count_spilled(&self, records: u64) -> Result<()> {
        self.call(jni_str!("countSpilled"), jni_sig!("(J)V"), &[long(records)])
    }

    fn count_folded(&self, input: u64, output: u64) -> Result<()> {
        self.call(jni_str!("countFolded"), jni_sig!("(JJ)V"), &[input, output].map(long))
    }

    fn start_output(&self, size: u64, to_read: u64) -> Result<PathBuf> {
        self.call_for_path(jni_str!("startOutput"), jni_sig!("(JJ)[B"), &[size, to_read].map(long))
    }
}

/// # Safety
/// `handle` came from `open` and has not been given to `free`. `Session` sees to that.
unsafe fn collector<'a>(handle: jlong) -> &'a Collector {
    // SAFETY: the caller's promise. A collector is only ever used through shared references.
    unsafe { &*(handle as *const Collector) }
}

/// The spec as this side understands it, for the test that both sides agree.
#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_echo<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    spec: JString,
) -> JString<'local> {
    entry(env, |env| {
        let spec: MapSpec = read_spec(env, &spec)?;
        Ok(env.new_string(serde_json::to_string(&spec)?)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_open(
    env: EnvUnowned,
    _: JClass,
    spec: JString,
    task: JObject,
    comparator: JObject,
    combiner: JObject,
    codec: JObject,
) -> jlong {
    entry(env, |env| {
        logger::install()?;
        let task = Arc::new(JavaObject::new(env, &task)?);
        let supervisor = Supervisor::new(task.clone());
        let comparator = JavaObject::unless_null(env, &comparator)?;
        let host = MapHost {
            comparator: comparator
                .map(|it| Arc::new(JavaKeyWork::new(it, supervisor.clone())) as _),
            combiner: JavaObject::unless_null(env, &combiner)?.map(|it| Arc::new(it) as _),
            compressor: JavaObject::unless_null(env, &codec)?.map(|it| Arc::new(it) as _),
            heap: Arc::new(JavaHeap),
            files: task.clone(),
            task,
            supervisor,
        };
        Ok(Box::into_raw(Box::new(Collector::new(read_spec(env, &spec)?, host)?)) as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_collect(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    batch: JObject,
) {
    // SAFETY: see `collector`.
    entry(env, |env| unsafe { collector(handle) }.collect(&JavaBatch::new(env, &batch)?));
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_lendHeap(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: jlong,
) {
    // SAFETY: see `collector`.
    entry(env, |_| unsafe { collector(handle) }.lend_heap(bytes as usize));
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_drain(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    // SAFETY: see `collector`.
    entry(env, |_| unsafe { collector(handle) }.drain());
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_finish(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) -> jlong {
    // SAFETY: see `collector`.
    entry(env, |_| Ok(unsafe { collector(handle) }.finish()? as jlong))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_route<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: jlong,
) -> JString<'local> {
    entry(env, |env| {
        // SAFETY: see `collector`.
        Ok(env.new_string(unsafe { collector(handle) }.route().name())?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_work(
    env: EnvUnowned,
    _: JObject,
    handle: jlong,
) {
    entry(env, |_| {
        // SAFETY: see `collector`.
        unsafe { collector(handle) }.work();
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_stop(
    env: EnvUnowned,
    _: JObject,
    handle: jlong,
) {
    entry(env, |_| {
        // SAFETY: see `collector`.
        unsafe { collector(handle) }.stop();
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_spillway_map_MapSession_free(
    env: EnvUnowned,
    _: JObject,
    handle: jlong,
) {
    entry(env, |_| {
        // SAFETY: `open` made the box, and `Session` frees it once, after its last user has left.
        drop(unsafe { Box::from_raw(handle as *mut Collector) });
        Ok(())
    });
}
