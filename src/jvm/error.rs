//! The one error policy at the boundary: an error or a panic becomes an `IOException`, and what
//! Java threw is thrown again untouched, on whichever thread reports the failure.

use std::any::Any;

use jni::errors::ErrorPolicy;
use jni::objects::JThrowable;
use jni::refs::Global;
use jni::strings::JNIString;
use jni::{Env, JavaVM, jni_str};

use crate::base::{Error, Result};

type Thrown = Global<JThrowable<'static>>;

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Self::Internal(format!("JNI call failed: {error}"))
    }
}

/// Calls into Java from the current thread, which is always one of the JVM's own.
pub fn upcall<T>(call: impl FnOnce(&mut Env) -> jni::errors::Result<T>) -> Result<T> {
    JavaVM::singleton()?.with_local_frame(16, |env| {
        call(env).or_else(|error| {
            let Some(thrown) = env.exception_occurred() else { return Err(error.into()) };
            env.exception_clear();
            let thrown: Thrown = env.new_global_ref(thrown)?;
            Err(Error::Host(Box::new(thrown)))
        })
    })
}

pub struct ThrowIoException;

impl<T: Default> ErrorPolicy<T, Error> for ThrowIoException {
    type Captures<'local: 'method, 'method> = ();

    fn on_error<'local: 'method, 'method>(
        env: &mut Env<'local>,
        _: &mut (),
        error: Error,
    ) -> jni::errors::Result<T> {
        if env.exception_check() {
            return Ok(T::default());
        }
        let thrown =
            if let Error::Host(thrown) = &error { thrown.downcast_ref::<Thrown>() } else { None };
        let outcome = match thrown {
            Some(thrown) => env.throw(thrown),
            None => {
                env.throw_new(jni_str!("java/io/IOException"), JNIString::new(error.to_string()))
            }
        };
        match outcome {
            // This is how jni reports that the exception is now pending.
            Ok(()) | Err(jni::errors::Error::JavaException) => Ok(T::default()),
            Err(error) => Err(error),
        }
    }

    fn on_panic<'local: 'method, 'method>(
        env: &mut Env<'local>,
        captures: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        Self::on_error(env, captures, Error::from_panic(&*payload))
    }
}
