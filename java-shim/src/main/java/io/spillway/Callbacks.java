package io.spillway;

import io.spillway.order.JavaOrder;
import io.spillway.plan.CodecChoice;
import io.spillway.plan.Plan;
import io.spillway.verify.OutputVerifier;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** What Rust calls, by name and from either thread. {@code src/host.rs} documents each method. */
final class Callbacks {
  private final Plan plan;
  private final MapTask task;
  private final TaskReporter reporter;
  private final RawLocalFileSystem files;
  private final FileSystem.Statistics statistics;
  private final Counter spilledRecords;
  private final Counter combineInput;
  private final CombinerBridge combiner;
  private final JavaOrder order;
  private final JavaCodec codec;
  private Path spill;
  private Path output;

  /** Whether the next record counts as progress. Set many times a second, unless the task hangs. */
  volatile boolean progressIsDue = true;

  @SuppressWarnings("deprecation") // The task's file counters are still read from these statistics.
  Callbacks(MapOutputCollector.Context context, Plan plan, int batchBytes)
      throws IOException, ClassNotFoundException {
    this.plan = plan;
    task = context.getMapTask();
    reporter = context.getReporter();
    files = (RawLocalFileSystem) FileSystem.getLocal(context.getJobConf()).getRaw();
    statistics = FileSystem.getStatistics("file", files.getClass());
    spilledRecords = reporter.getCounter(TaskCounter.SPILLED_RECORDS);
    combineInput = reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
    combiner =
        plan.combiner.isCalledBack() ? new CombinerBridge(context, plan.types, batchBytes) : null;
    order = plan.order.builtIn == null ? new JavaOrder(plan.order.comparator) : null;
    codec = plan.codec.kind == CodecChoice.Kind.JAVA ? new JavaCodec(plan.codec.codec) : null;
  }

  void checkInterrupt() throws InterruptedIOException {
    progressIsDue = true;
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("The map task was interrupted");
    }
  }

  void progress(long bytesRead, long bytesWritten, float merged) {
    statistics.incrementBytesRead(bytesRead);
    statistics.incrementBytesWritten(bytesWritten);
    if (merged > 0) {
      task.getSortPhase().set(Math.min(merged, 1));
    }
    reporter.progress();
  }

  void count(long spilled, long foldInput, long foldOutput) {
    spilledRecords.increment(spilled);
    if (plan.combiner.fold != null) {
      combineInput.increment(foldInput);
      reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS).increment(foldOutput);
    }
  }

  String spillPath(int number, long size) throws IOException {
    spill = task.getMapOutputFile().getSpillFileForWrite(number, size);
    return local(spill);
  }

  long spareDisk() {
    return plan.stock.limitsBytesWritten ? 0 : files.pathToFile(spill.getParent()).getUsableSpace();
  }

  String outputPath(long size) throws IOException {
    output = task.getMapOutputFile().getOutputFileForWrite(size);
    return local(output);
  }

  private String local(Path path) {
    return files.pathToFile(path).getPath();
  }

  void combine(long channel) throws IOException, InterruptedException, ClassNotFoundException {
    combiner.combine(channel);
  }

  byte[] compress(byte[] raw, boolean first, boolean last) throws IOException {
    return codec.compress(raw, first, last);
  }

  /** Asked for before each call of it. */
  JavaOrder order() throws InterruptedIOException {
    checkInterrupt();
    reporter.progress();
    return order;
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

  void close() {
    if (codec != null) {
      codec.close();
    }
  }
}
