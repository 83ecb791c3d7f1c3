//! The records in an `io.spillway.record.Batch`.

use jni::objects::{JByteArray, JIntArray, JObject};
use jni::refs::Global;
use jni::{Env, jni_sig, jni_str};

use super::error::upcall;
use crate::base::Result;
use crate::record::{Frame, Incoming};

/// The reference is global because a large record is read from within a combiner's calls.
pub struct JavaBatch {
    batch: Global<JObject<'static>>,
    count: usize,
}

impl JavaBatch {
    pub fn new(env: &mut Env, batch: &JObject) -> Result<Self> {
        let count = env.get_field(batch, jni_str!("count"), jni_sig!("I"))?.i()?;
        Ok(Self { batch: env.new_global_ref(batch)?, count: count.max(0) as usize })
    }
}

impl Incoming for JavaBatch {
    fn count(&self) -> usize {
        self.count
    }

    fn copy_frames(&self, out: &mut [Frame]) -> Result<()> {
        upcall(|env| {
            let frames = env.get_field(&self.batch, jni_str!("frames"), jni_sig!("[I"))?.l()?;
            env.cast_local::<JIntArray>(frames)?.get_region(env, 0, bytemuck::cast_slice_mut(out))
        })
    }

    fn copy_bytes(&self, mut offset: usize, mut out: &mut [u8]) -> Result<()> {
        while !out.is_empty() {
            let len = upcall(|env| {
                let arguments = [(offset as i32).into()];
                let page = env.call_method(
                    &self.batch,
                    jni_str!("pageAt"),
                    jni_sig!("(I)[B"),
                    &arguments,
                )?;
                let page = env.cast_local::<JByteArray>(page.l()?)?;
                let page_size = page.len(env)?;
                let start = offset % page_size;
                let len = out.len().min(page_size - start);
                page.get_region(env, start as i32, bytemuck::cast_slice_mut(&mut out[..len]))?;
                Ok(len)
            })?;
            (offset, out) = (offset + len, &mut out[len..]);
        }
        Ok(())
    }
}
