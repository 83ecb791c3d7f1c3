package io.spillway.faults;

import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.Await;
import io.spillway.testing.Confs;
import io.spillway.testing.Folders;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slow work must report progress, stuck work must not, and an interrupt must end either. */
@Timeout(120)
class StallTest {
  private static final int SHORT_TIMEOUT_MILLIS = 1500;
  private static final int SLOW_CALL_NANOS = 20_000;

  private final JobConf conf = wordJob(2);

  /** Sleeps until it is interrupted. */
  public static final class HangingCombiner extends Reducer<Text, IntWritable, Text, IntWritable> {
    static volatile CountDownLatch reached;

    @Override
    protected void setup(Context context) throws InterruptedException {
      reached.countDown();
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  @ParameterizedTest(name = "{0} records")
  @ValueSource(ints = {100, 300_000})
  void aHangingCombinerReportsNoProgressAndYieldsToAnInterrupt(int count) throws Exception {
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, HangingCombiner.class, Reducer.class);
    HangingCombiner.reached = new CountDownLatch(1);
    try (MapRun run = MapRun.spillway(conf)) {
      Task task = new Task(run, words(count, 2));
      HangingCombiner.reached.await();
      // The mapper goes on until the buffer is full.
      Await.silence(SHORT_TIMEOUT_MILLIS, run::takeProgress);
      task.assertEndsOnInterrupt();
    }
  }

  @Test
  void aLongMergeKeepsReportingProgress() throws Exception {
    conf.setInt(MRJobConfig.NUM_REDUCES, 1);
    File folder = MapRun.newFolder();
    AtomicLong slowCalls = slowDownOnceThereIsOutputIn(folder);
    try (MapRun run = new MapRun(Confs.SPILLWAY, conf, 0, folder)) {
      words(300_000, 1).emit(run);
      Task task = new Task(run, Records.NONE);
      Await.until("the last merge starts", () -> slowCalls.get() > 0);
      // Counted in comparisons, which a busy machine does not stretch as it would a heartbeat.
      for (int heartbeat = 0; heartbeat < 2; heartbeat++) {
        run.takeProgress();
        long due = slowCalls.get() + SHORT_TIMEOUT_MILLIS * 1_000_000L / SLOW_CALL_NANOS;
        Await.until("a heartbeat is due", () -> slowCalls.get() >= due);
        assertThat(run.takeProgress()).as("progress at heartbeat %d", heartbeat).isTrue();
      }
      task.assertEndsOnInterrupt();
    }
  }

  @Test
  void anInterruptEndsANativeMerge() throws Exception {
    JobConf slowCodec = blobJob(1);
    slowCodec.setMapOutputCompressorClass(BZip2Codec.class);
    slowCodec.setInt(MRJobConfig.IO_SORT_MB, 20);
    try (MapRun run = MapRun.spillway(slowCodec)) {
      blobs(20_000, 10_000, 1).emit(run);
      Task task = new Task(run, Records.NONE);
      Await.until("the last merge starts", () -> hasOutput(run.files()));
      task.assertEndsOnInterrupt();
    }
  }

  @Test
  void anInterruptEndsAMapperThatNeverWaits() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      Task task = new Task(run, words(Integer.MAX_VALUE, 2));
      Await.until("there is a spill", () -> !run.spillFiles().isEmpty());
      task.assertEndsOnInterrupt();
    }
  }

  /** Returns the running count of slow comparisons. */
  private AtomicLong slowDownOnceThereIsOutputIn(File folder) {
    AtomicLong calls = new AtomicLong();
    AtomicLong slowCalls = new AtomicLong();
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> {
          if (slowCalls.get() > 0
              || (calls.incrementAndGet() % 10_000 == 0 && hasOutput(Folders.filesIn(folder)))) {
            slowCalls.incrementAndGet();
            for (long start = System.nanoTime(); System.nanoTime() - start < SLOW_CALL_NANOS; ) {
              // Busy, so that an interrupt does not shorten it.
            }
          }
          return Integer.compare(a.hashCode(), b.hashCode());
        });
    return slowCalls;
  }

  private static boolean hasOutput(List<File> files) {
    return files.stream().anyMatch(file -> file.getName().startsWith("file.out"));
  }

  /** A task thread that closes its collector whatever happens, as the old API does. */
  private static final class Task {
    private final MapRun run;
    private final FutureTask<MapOutput> result;
    private final Thread thread;

    Task(MapRun run, Records records) {
      this.run = run;
      result =
          new FutureTask<>(() -> {
            try {
              return run.finish(records);
            } finally {
              run.collector.close();
            }
          });
      thread = new Thread(result);
      thread.setDaemon(true);
      thread.start();
    }

    void assertEndsOnInterrupt() {
      thread.interrupt();
      assertThatThrownBy(() -> result.get(1, TimeUnit.MINUTES))
          .isInstanceOf(ExecutionException.class)
          .cause()
          .isInstanceOfAny(IOException.class, InterruptedException.class);
      run.assertNothingLeft();
    }
  }
}
