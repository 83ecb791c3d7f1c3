//! A native object as `io.spillway.bridge.Session` holds it.

use std::marker::PhantomData;
use std::ops::Deref;

use jni::sys::jlong;

/// Only the JVM makes one, as an argument. `Session` passes what [`into_raw`] returned for a `T`,
/// and only until it has given that to [`Self::free`].
#[repr(transparent)]
pub struct Handle<T>(jlong, PhantomData<T>);

/// Any of the task's threads may use the object, and the last of them frees it.
pub fn into_raw<T: Send + Sync>(object: T) -> jlong {
    Box::into_raw(Box::new(object)) as jlong
}

impl<T> Handle<T> {
    pub fn free(self) {
        // SAFETY: `into_raw` made the box, and `Session` frees it once, after its last user has left.
        drop(unsafe { Box::from_raw(self.0 as *mut T) });
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the box outlasts the call whose argument this is, and is only ever shared.
        unsafe { &*(self.0 as *const T) }
    }
}
