//! Forwards this crate's `log` lines to SLF4J, and so to the task log.

use jni::{jni_sig, jni_str};
use log::{LevelFilter, Log, Metadata, Record};

use super::error::upcall;

pub fn install(debug: bool) {
    // Fails for every task in this JVM but the first.
    log::set_logger(&Slf4j).ok();
    log::set_max_level(if debug { LevelFilter::Debug } else { LevelFilter::Info });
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
            let arguments = [(record.level() as i32).into(), (&line).into()];
            let signature = jni_sig!("(ILjava/lang/String;)V");
            env.call_static_method(
                jni_str!("io/spillway/Native"),
                jni_str!("log"),
                signature,
                &arguments,
            )?
            .v()
        });
        // A line that cannot be logged is no reason to fail the task.
        outcome.ok();
    }

    fn flush(&self) {}
}
