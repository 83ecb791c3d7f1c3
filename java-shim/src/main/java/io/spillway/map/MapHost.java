package io.spillway.map;

import io.spillway.bridge.TaskHost;
import io.spillway.verify.OutputVerifier;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** What Rust asks of a map task; see {@code MapTask} in {@code src/map/mod.rs}. */
final class MapHost extends TaskHost {
  private static final long LASTING_NANOS = 1_000_000_000L;

  private final MapTask task;
  private final TaskReporter reporter;
  private final Counter spilledRecords;
  private final Counter combineInput;
  private final AtomicLong merged = new AtomicLong();
  private volatile long toMerge;
  private final long stockBuffer;
  private long bytesWhileInterrupted;
  private Long interruptedSince;
  private Path output;

  /** Whether the next record counts as progress. Set many times a second, unless the task hangs. */
  volatile boolean progressIsDue = true;

  /** The thread that is in {@code flush}, if any. */
  volatile Thread flusher;

  MapHost(MapOutputCollector.Context context, StockSettings stock) throws IOException {
    super(context.getJobConf(), context.getReporter());
    stockBuffer = stock.buffer;
    task = context.getMapTask();
    reporter = context.getReporter();
    spilledRecords = reporter.getCounter(TaskCounter.SPILLED_RECORDS);
    combineInput = reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
  }

  @Override
  protected Path spillFile(int number, long size) throws IOException {
    return task.getMapOutputFile().getSpillFileForWrite(number, size);
  }

  @Override
  protected void idle() throws InterruptedIOException {
    progressIsDue = true;
    super.idle();
  }

  @Override
  protected void progress(long bytesRead, long bytesWritten) throws InterruptedIOException {
    if (Thread.currentThread() == flusher) {
      heedLastingInterrupt();
    }
    super.progress(bytesRead, bytesWritten);
    progressIsDue = true;
    if (toMerge > 0 && bytesRead > 0) {
      task.getSortPhase().set(Math.min((float) merged.addAndGet(bytesRead) / toMerge, 1));
    }
  }

  /** Ends the flush of a task that is being killed, but spares a combiner that clears the flag. */
  private void heedLastingInterrupt() throws InterruptedIOException {
    if (!Thread.currentThread().isInterrupted()) {
      interruptedSince = null;
    } else if (interruptedSince == null) {
      interruptedSince = System.nanoTime();
    } else if (System.nanoTime() - interruptedSince > LASTING_NANOS) {
      heedInterrupt();
    }
  }

  /**
   * The mapper has emitted {@code bytes} more. Stock heeds an interrupt only when it has to wait
   * for a spill, so this heeds one that has lasted while stock's buffer would have filled twice.
   */
  void collected(int bytes) throws InterruptedIOException {
    reporter.progress();
    bytesWhileInterrupted =
        Thread.currentThread().isInterrupted() ? bytesWhileInterrupted + bytes : 0;
    if (bytesWhileInterrupted > 2 * stockBuffer) {
      heedInterrupt();
    }
  }

  /** Hadoop's own counters are not atomic, and both threads may spill. */
  synchronized void countSpilled(long records) {
    spilledRecords.increment(records);
  }

  synchronized void countFolded(long input, long output) {
    combineInput.increment(input);
    reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS).increment(output);
  }

  byte[] startOutput(long estimate, long toRead) throws IOException {
    merged.set(0);
    toMerge = toRead;
    Allocator allocator =
        new Allocator() {
          @Override
          public Path allocate(long size) throws IOException {
            return task.getMapOutputFile().getOutputFileForWrite(size);
          }
        };
    output = place(allocator, estimate);
    return encode(output);
  }

  /** Output that fails is deleted, so that no reducer can fetch it. */
  void verifyOutput(OutputVerifier verifier) throws IOException {
    Path index = output.suffix(".index");
    try {
      verifier.verify(output, index);
    } catch (IOException | RuntimeException e) {
      files.delete(output, false);
      files.delete(index, false);
      throw e;
    }
  }
}
