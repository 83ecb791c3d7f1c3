//! Chunks of the Java heap: plain arrays, which the garbage collector is free to move.

use jni::objects::JByteArray;
use jni::refs::Global;

use super::error::upcall;
use crate::base::{Error, Result};
use crate::host::{Chunk, Heap};

pub struct JavaHeap;

impl Heap for JavaHeap {
    fn allocate(&self, size: usize) -> Result<Option<Box<dyn Chunk>>> {
        let array = upcall(|env| {
            let array = env.new_byte_array(size)?;
            env.new_global_ref(array)
        });
        match array {
            Ok(array) => Ok(Some(Box::new(array))),
            // Allocating throws nothing but an `OutOfMemoryError`.
            Err(Error::Host(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Chunk for Global<JByteArray<'static>> {
    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        upcall(|env| self.set_region(env, offset as i32, bytemuck::cast_slice(bytes)))
    }

    fn read(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        upcall(|env| self.get_region(env, offset as i32, bytemuck::cast_slice_mut(out)))
    }
}
