//! The job's comparator, behind an `io.spillway.order.JavaOrder`.

use std::sync::Arc;

use jni::errors::Result as JniResult;
use jni::objects::{JByteArray, JIntArray, JObject};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::error::upcall;
use super::task::JavaObject;
use crate::base::Result;
use crate::host::{Comparator, KeyMerge, Supervisor, THREW};
use crate::record::Keys;

/// A `JavaOrder`, or a `JavaMerge` that it has started. Both are a `KeyWork`.
pub struct JavaKeyWork {
    object: JavaObject,
    supervisor: Arc<Supervisor>,
}

impl JavaKeyWork {
    pub fn new(object: JavaObject, supervisor: Arc<Supervisor>) -> Self {
        Self { object, supervisor }
    }

    /// Hands keys to one of its methods, and returns that method's results.
    fn call(&self, name: &JNIStr, keys: &Keys) -> Result<Vec<i32>> {
        self.supervisor.progress(0, 0)?;
        upcall(|env| {
            let work = &self.object.0;
            let (size, count) = (keys.bytes.len() as i32, keys.count() as i32);
            let signature = jni_sig!("(II)Lio/spillway/order/KeyBatch;");
            let arguments = [size.into(), count.into()];
            let batch = env.call_method(work, jni_str!("keyBatch"), signature, &arguments)?.l()?;
            let bytes = env.get_field(&batch, jni_str!("bytes"), jni_sig!("[B"))?.l()?;
            let bytes = env.cast_local::<JByteArray>(bytes)?;
            let base = env.get_field(&batch, jni_str!("base"), jni_sig!("I"))?.i()?;
            bytes.set_region(env, base, bytemuck::cast_slice(&keys.bytes))?;
            int_field(env, &batch, jni_str!("ends"))?.set_region(env, 0, &keys.ends)?;

            let count = env.call_method(work, name, jni_sig!("()I"), &[])?.i()?;
            let mut results = vec![0; count as usize];
            int_field(env, work, jni_str!("results"))?.get_region(env, 0, &mut results)?;
            Ok(results)
        })
    }
}

fn int_field<'local>(
    env: &mut Env<'local>,
    object: &JObject,
    name: &JNIStr,
) -> JniResult<JIntArray<'local>> {
    let array = env.get_field(object, name, jni_sig!("[I"))?.l()?;
    env.cast_local::<JIntArray>(array)
}

impl Comparator for JavaKeyWork {
    fn compare_neighbours(&self, keys: &Keys) -> Result<Vec<i32>> {
        let mut signs = self.call(jni_str!("compareNeighbours"), keys)?;
        signs.resize(keys.count().saturating_sub(1), THREW);
        Ok(signs)
    }

    fn sort(&self, keys: &Keys) -> Result<Vec<i32>> {
        self.call(jni_str!("sort"), keys)
    }

    fn start_merge(&self, sources: usize) -> Result<Box<dyn KeyMerge>> {
        let merge = upcall(|env| {
            let signature = jni_sig!("(I)Lio/spillway/order/JavaMerge;");
            let arguments = [(sources as i32).into()];
            let merge =
                env.call_method(&self.object.0, jni_str!("startMerge"), signature, &arguments)?;
            env.new_global_ref(merge.l()?)
        })?;
        Ok(Box::new(JavaMerge(Self::new(JavaObject(merge), self.supervisor.clone()))))
    }
}

struct JavaMerge(JavaKeyWork);

impl KeyMerge for JavaMerge {
    fn feed(&mut self, keys: &Keys) -> Result<Vec<i32>> {
        self.0.call(jni_str!("feed"), keys)
    }
}

impl Drop for JavaMerge {
    fn drop(&mut self) {
        // It only offers its arrays to the next merge.
        self.0.object.call(jni_str!("end"), jni_sig!("()V"), &[]).ok();
    }
}
