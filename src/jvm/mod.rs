//! The JNI entry points, and the host's traits in terms of Java's objects. Nothing outside this
//! module knows of the JVM.
//!
//! SAFETY (each `no_mangle` in it): the JVM finds entry points by name, and names that start with
//! our package cannot clash with another library's.

mod batch;
mod combiner;
mod comparator;
mod error;
mod handle;
mod heap;
mod logger;
mod map;
mod reduce;
mod task;

use jni::objects::{JClass, JString};
use jni::{Env, EnvUnowned};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::Result;
use error::ThrowIoException;

fn entry<'local, T: Default + 'local>(
    mut env: EnvUnowned<'local>,
    work: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(work).resolve::<ThrowIoException>()
}

/// Reads what `io.spillway.bridge.Spec` wrote.
fn read_spec<T: DeserializeOwned>(env: &Env, json: &JString) -> Result<T> {
    Ok(serde_json::from_str(&json.try_to_string(env)?)?)
}

/// For the entry points whose work returns no error.
fn infallible_entry(env: EnvUnowned, work: impl FnOnce()) {
    entry(env, |_| {
        work();
        Ok(())
    });
}

/// A spec as this side understands it, for the test that both sides agree.
fn echo<'local, T: DeserializeOwned + Serialize>(
    env: EnvUnowned<'local>,
    json: &JString,
) -> JString<'local> {
    entry(env, |env| {
        let spec: T = read_spec(env, json)?;
        Ok(env.new_string(serde_json::to_string(&spec)?)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Native_build<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    entry(env, |env| Ok(env.new_string(env!("SPILLWAY_BUILD"))?))
}
