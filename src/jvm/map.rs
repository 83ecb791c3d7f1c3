//! The entry points of `io.spillway.map.MapSession`, and what it asks of a `MapHost`.

use std::path::PathBuf;
use std::sync::Arc;

use jni::objects::{JClass, JObject, JString};
use jni::sys::jlong;
use jni::{EnvUnowned, jni_sig, jni_str};

use super::batch::JavaBatch;
use super::comparator::JavaKeyWork;
use super::handle::{Handle, into_raw};
use super::heap::JavaHeap;
use super::task::{JavaObject, long};
use super::{echo, entry, infallible_entry, logger, read_spec};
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

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_echo<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    spec: JString,
) -> JString<'local> {
    echo::<MapSpec>(env, &spec)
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
        Ok(into_raw(Collector::new(read_spec(env, &spec)?, host)?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_collect(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Collector>,
    batch: JObject,
) {
    entry(env, |env| handle.collect(&JavaBatch::new(env, &batch)?));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_lendHeap(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Collector>,
    bytes: jlong,
) {
    entry(env, |_| handle.lend_heap(bytes as usize));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_drain(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Collector>,
) {
    entry(env, |_| handle.drain());
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_finish(
    env: EnvUnowned,
    _: JClass,
    handle: Handle<Collector>,
) -> jlong {
    entry(env, |_| Ok(handle.finish()? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_route<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: Handle<Collector>,
) -> JString<'local> {
    entry(env, |env| Ok(env.new_string(handle.route().name())?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_work(
    env: EnvUnowned,
    _: JObject,
    handle: Handle<Collector>,
) {
    infallible_entry(env, || handle.work());
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_stop(
    env: EnvUnowned,
    _: JObject,
    handle: Handle<Collector>,
) {
    infallible_entry(env, || handle.stop());
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_map_MapSession_free(
    env: EnvUnowned,
    _: JObject,
    handle: Handle<Collector>,
) {
    infallible_entry(env, || handle.free());
}
