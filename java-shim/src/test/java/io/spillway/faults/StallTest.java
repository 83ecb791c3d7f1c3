package io.spillway.faults;

import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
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
      do {
        run.takeProgress();
        Thread.sleep(SHORT_TIMEOUT_MILLIS);
      } while (run.takeProgress());
      task.assertEndsOnInterrupt();
    }
  }

  @Test
  void aMergeLongerThanTheTimeoutReportsProgress() throws Exception {
    conf.setInt(MRJobConfig.NUM_REDUCES, 1);
    AtomicBoolean slow = makeSlowOnDemand();
    try (MapRun run = MapRun.spillway(conf)) {
      words(300_000, 1).emit(run);
      Task task = new Task(run, Records.NONE);
      awaitOutputFile(run);
      slow.set(true);
      for (int heartbeat = 0; heartbeat < 2; heartbeat++) {
        run.takeProgress();
        Thread.sleep(SHORT_TIMEOUT_MILLIS);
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
      awaitOutputFile(run);
      task.assertEndsOnInterrupt();
    }
  }

  @Test
  void anInterruptEndsAMapperThatNeverWaits() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      Task task = new Task(run, words(Integer.MAX_VALUE, 2));
      while (run.spillFiles().isEmpty()) {
        Thread.sleep(1);
      }
      task.assertEndsOnInterrupt();
    }
  }

  private AtomicBoolean makeSlowOnDemand() {
    AtomicBoolean slow = new AtomicBoolean();
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> {
          for (long start = System.nanoTime(); slow.get() && System.nanoTime() - start < 20_000; ) {
            // Busy, so that an interrupt does not shorten it.
          }
          return Integer.compare(a.hashCode(), b.hashCode());
        });
    return slow;
  }

  private static void awaitOutputFile(MapRun run) throws InterruptedException {
    while (run.files().stream().noneMatch(file -> file.getName().startsWith("file.out"))) {
      Thread.sleep(1);
    }
  }

  /** A task thread that closes its collector whatever happens, as the old API does. */
  private static final class Task {
    private final MapRun run;
    private final FutureTask<MapOutput> result;
    private final Thread thread;

    Task(MapRun run, Records records) {
      this.run = run;
      result =
          new FutureTask<>(
              () -> {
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
      assertThatThrownBy(() -> result.get(10, TimeUnit.SECONDS))
          .isInstanceOf(ExecutionException.class)
          .cause()
          .isInstanceOfAny(IOException.class, InterruptedException.class);
      run.assertNothingLeft();
    }
  }
}
