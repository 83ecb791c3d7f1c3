//! A batch of records in Java's arrays.

use jni::Env;
use jni::objects::{JByteArray, JIntArray};
use jni::refs::Global;

use super::error::upcall;
use crate::batch::{Frame, Incoming};
use crate::error::Result;

/// The references are global because a large record is read from within a combiner's calls.
pub struct JavaBatch {
    bytes: Global<JByteArray<'static>>,
    frames: Global<JIntArray<'static>>,
    count: usize,
}

impl JavaBatch {
    pub fn new(env: &Env, bytes: &JByteArray, frames: &JIntArray, count: i32) -> Result<Self> {
        Ok(Self {
            bytes: env.new_global_ref(bytes)?,
            frames: env.new_global_ref(frames)?,
            count: count.max(0) as usize,
        })
    }
}

impl Incoming for JavaBatch {
    fn count(&self) -> usize {
        self.count
    }

    fn copy_frames(&self, out: &mut [Frame]) -> Result<()> {
        upcall(|env| self.frames.get_region(env, 0, bytemuck::cast_slice_mut(out)))
    }

    fn copy_bytes(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        upcall(|env| self.bytes.get_region(env, offset as i32, bytemuck::cast_slice_mut(out)))
    }
}
