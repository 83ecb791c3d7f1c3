use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use spillway::base::{Error, Result};
use spillway::io::pipe::{Block, Committer, Packer};
use spillway::io::sink::{Format, Writer};
use spillway::record::MIN_READ;

use crate::input::mix;
use crate::support::Task;

/// What has been committed, and by which threads.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<(Vec<u8>, Vec<ThreadId>)>>);

impl Committer for Log {
    fn commit(&mut self, block: &mut Block) -> Result<u64> {
        let (bytes, threads) = &mut *self.0.lock().unwrap();
        bytes.extend_from_slice(&block.packed);
        threads.push(thread::current().id());
        Ok(0)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Takes an uneven time, so that blocks are packed out of order.
struct Uneven;

impl Packer for Uneven {
    fn pack(&mut self, block: &mut Block) -> Result<()> {
        block.packed = block.raw[..block.boundaries.last().map_or(0, |it| it.end)].to_vec();
        (0..block.raw[0] % 8).for_each(|_| thread::yield_now());
        Ok(())
    }
}

fn format(
    log: &Log,
    shared: bool,
    packer: impl Fn() -> Box<dyn Packer> + Send + 'static,
) -> Format {
    let new_packer = Box::new(move || Some(packer()));
    Format {
        block_size: MIN_READ,
        segments: false,
        shared,
        new_packer,
        committer: Box::new(log.clone()),
    }
}

fn write(writer: &Writer, format: Format, bytes: &[u8]) -> Result<()> {
    writer.write_run(format, |sink| {
        sink.each_partition(&mut *crate::support::run_of(&[]), |sink, _| sink.write(bytes))
    })
}

fn help_until(writer: &Writer, done: impl Fn() -> bool) {
    while !done() {
        writer
            .crew
            .open_pipe()
            .map_or_else(thread::yield_now, |pipe| drop(pipe.help(&writer.crew)));
    }
}

#[test]
fn two_files_at_once_keep_their_blocks_in_order_with_any_number_of_helpers() {
    for (helpers, shared) in [(0, true), (1, true), (3, true), (2, false)] {
        let writer = Task::new().writer(1);
        let files = [1, 2].map(|seed| {
            (
                Log::default(),
                (0..300 * MIN_READ as u64)
                    .map(|at| (mix(at ^ seed) >> 9) as u8)
                    .collect::<Vec<_>>(),
            )
        });
        let done = || files.iter().all(|(log, bytes)| log.0.lock().unwrap().0.len() == bytes.len());
        thread::scope(|scope| {
            (0..helpers).for_each(|_| drop(scope.spawn(|| help_until(&writer, done))));
            for (log, bytes) in &files {
                scope.spawn(|| {
                    write(&writer, format(log, shared, || Box::new(Uneven)), bytes).unwrap()
                });
            }
        });
        for (log, bytes) in &files {
            let (written, threads) = &*log.0.lock().unwrap();
            assert!(written == bytes);
            assert!(shared || threads.iter().all(|thread| *thread == threads[0]));
        }
    }
}

/// Holds a helper up until it is told to fail. The producer packs at once.
struct Stuck(ThreadId, Arc<Mutex<Receiver<()>>>);

impl Packer for Stuck {
    fn pack(&mut self, _: &mut Block) -> Result<()> {
        if thread::current().id() != self.0 {
            self.1.lock().unwrap().recv().ok();
            return Err(Error::Malformed("on purpose"));
        }
        thread::yield_now();
        Ok(())
    }
}

#[test]
fn a_helpers_failure_wakes_the_producer_at_once() {
    let task = Task::new();
    let (writer, (release, released)) = (task.writer(1), channel());
    let (producer, released) = (thread::current().id(), Arc::new(Mutex::new(released)));
    let format = format(&Log::default(), true, {
        let released = released.clone();
        move || Box::new(Stuck(producer, released.clone()))
    });
    let timeouts = &task.timeouts;
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            let pipe = std::iter::repeat_with(|| writer.crew.open_pipe()).flatten().next().unwrap();
            writer.supervisor.cancel.contain(|| pipe.help(&writer.crew));
        });
        scope.spawn(move || {
            while released.try_lock().is_ok() {
                thread::yield_now();
            }
            // Long enough for the producer to run out of blocks.
            thread::sleep(std::time::Duration::from_millis(20));
            // A busy machine may have stretched that into a timeout.
            timeouts.store(0, Relaxed);
            release.send(()).unwrap();
        });
        writer.supervisor.cancel.report(|| {
            writer.write_run(format, |sink| -> Result<()> {
                loop {
                    sink.write(&[0; MIN_READ])?;
                }
            })
        })
    });
    assert!(matches!(outcome, Err(Error::Malformed("on purpose"))));
    assert_eq!(timeouts.load(Relaxed), 0);
}
