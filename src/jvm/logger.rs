//! Forwards this crate's `log` lines to SLF4J, and so to the task log.

use jni::strings::JNIStr;
use jni::{jni_sig, jni_str};
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::error::upcall;
use crate::base::Result;

const NATIVE: &JNIStr = jni_str!("io/spillway/bridge/Native");

pub fn install() -> Result<()> {
    // Fails for every task in this JVM but the first.
    log::set_logger(&Slf4j).ok();
    let debug = upcall(|env| {
        env.call_static_method(NATIVE, jni_str!("logsDebug"), jni_sig!("()Z"), &[])?.z()
    })?;
    log::set_max_level(if debug { LevelFilter::Debug } else { LevelFilter::Info });
    Ok(())
}

/// Holds no reference to a class, which would keep a job's class loader alive.
struct Slf4j;

impl Log for Slf4j {
    fn enabled(&self, metadata: &Metadata) -> bool {
        // jni logs from within the calls that logging makes.
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let outcome = upcall(|env| {
            let line = env.new_string(record.args().to_string())?;
            let method = match record.level() {
                Level::Error | Level::Warn => jni_str!("warn"),
                Level::Info => jni_str!("info"),
                Level::Debug | Level::Trace => jni_str!("debug"),
            };
            env.call_static_method(
                NATIVE,
                method,
                jni_sig!("(Ljava/lang/String;)V"),
                &[(&line).into()],
            )?
            .v()
        });
        // A line that cannot be logged is no reason to fail the task.
        outcome.ok();
    }

    fn flush(&self) {}
}
