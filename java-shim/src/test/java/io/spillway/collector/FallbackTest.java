package io.spillway.collector;

import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertSameRecords;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.plan.TaskJvm;
import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.Fallbacks;
import io.spillway.testing.MapRun;
import io.spillway.testing.Model;
import io.spillway.testing.Outcome;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.HeapSort;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FallbackTest {
  private final JobConf conf = wordJob(2);

  @BeforeEach
  void useTheDefaultMode() {
    conf.unset(Confs.MODE);
  }

  @Test
  void offUsesStockAndMakesNoCounter() throws Exception {
    conf.set(Confs.MODE, " Off ");
    try (MapRun run = MapRun.spillway(conf)) {
      Outcome outcome = new Outcome(run, words(SPILLING, 2));
      assertThat(outcome.partitions)
          .isEqualTo(Outcome.ofStock(conf, words(SPILLING, 2)).partitions);
      assertThat(run.counters().getGroupNames()).doesNotContain("Spillway");
    }
  }

  @ParameterizedTest(name = "attempt {1} of {0}")
  @CsvSource({"4, 0", "4, 1", "4, 1000", "4, 1001", "4, 2000", "3, 1", "2, 0", "2, 1000", "1, 0"})
  void earlyAttemptsRunNatively(int maxAttempts, int attempt) throws Exception {
    conf.setMaxMapAttempts(maxAttempts);
    assertAttemptIsNative(attempt);
  }

  @ParameterizedTest(name = "attempt {1} of {0}")
  @CsvSource({"4, 2", "4, 3", "4, 7", "4, 1002", "3, 2", "2, 1", "2, 1001"})
  void lateAttemptsUseStock(int maxAttempts, int attempt) throws Exception {
    conf.setMaxMapAttempts(maxAttempts);
    Fallbacks.assertUsesStock(conf, attempt, "attempt");
  }

  @Test
  void strictModeRunsEveryAttemptNatively() throws Exception {
    conf.set(Confs.MODE, "strict");
    assertAttemptIsNative(3);
  }

  @Test
  void aContainerWithNoRoomBesideTheHeapRunsNatively() throws Exception {
    conf.setLong(MRJobConfig.MAP_MEMORY_MB, (TaskJvm.maxHeap() >> 20) + 1);
    assertAttemptIsNative(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "auto", "strict"})
  void aContainerSizeThatTheLocalRunnerNeverReadsDoesNoHarm(String mode) throws Exception {
    conf.set(Confs.MODE, mode);
    conf.set(MRJobConfig.MAP_MEMORY_MB, "2g");
    try (MapRun run = MapRun.spillway(conf)) {
      Outcome outcome = new Outcome(run, words(100, 2));
      assertSameRecords(outcome.partitions, new Model(conf, words(100, 2)).partitions);
      assertThat(outcome.counter("NATIVE_TASKS")).isEqualTo(mode.equals("off") ? 0 : 1);
    }
  }

  /** Stock makes one codec, and writes with it. Planning would make another, and probe it. */
  @ParameterizedTest
  @CsvSource({"off, 0", "auto, 3"})
  void aTaskThatIsLeftToStockIsNotPlanned(String mode, int attempt) throws Exception {
    conf.set(Confs.MODE, mode);
    conf.set("spillway.verify", mode.equals("off") ? "nonsense" : "false");
    conf.setMapOutputCompressorClass(CountedCodec.class);
    CountedCodec.MADE.set(0);
    try (MapRun run = new MapRun(Confs.SPILLWAY, conf, attempt, MapRun.newFolder())) {
      run.collector.flush();
      assertThat(CountedCodec.MADE).hasValue(1);
    }
  }

  @Test
  void anErrorWhilePlanningFallsBack() throws Exception {
    conf.setMapOutputCompressorClass(CountedCodec.class);
    CountedCodec.MADE.set(-1);
    Fallbacks.assertUsesStock(conf, 0, "StackOverflowError");
  }

  @Test
  void aJobWithItsOwnSorterUsesStockAndOneWithHadoopsOtherSorterDoesNot() throws Exception {
    conf.setClass(MRJobConfig.MAP_SORT_CLASS, HeapSort.class, IndexedSorter.class);
    assertAttemptIsNative(0);

    conf.setClass(MRJobConfig.MAP_SORT_CLASS, LeavesUnsorted.class, IndexedSorter.class);
    conf.setNumReduceTasks(1);
    try (MapRun run = MapRun.spillway(conf)) {
      assertThat(new Outcome(run, words(1000, 1)).partitions)
          .isEqualTo(Outcome.ofStock(conf, words(1000, 1)).partitions);
      assertThat(run.log.containing(Fallbacks.LOG_LINE).get(0)).contains("LeavesUnsorted");
    }
  }

  public static final class LeavesUnsorted implements IndexedSorter {
    @Override
    public void sort(IndexedSortable records, int from, int to) {}

    @Override
    public void sort(IndexedSortable records, int from, int to, Progressable progress) {}
  }

  /** Fails when the count reaches zero. */
  public static final class CountedCodec extends DefaultCodec {
    static final AtomicInteger MADE = new AtomicInteger();

    @Override
    public void setConf(Configuration conf) {
      super.setConf(conf);
      if (MADE.incrementAndGet() == 0) {
        throw new StackOverflowError();
      }
    }
  }

  @Test
  void stockIsGivenABufferThatItCanStartWith() throws Exception {
    new ChildJvm()
        .options("-Xmx200m")
        .run(() -> {
          for (int megabytes : new int[] {195, 1536, 2047, 4096}) {
            assertStockStarts(megabytes, true);
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"G1, false", "Parallel, true"})
  void aLargeBufferIsLoweredOnlyIfThisHeapCannotHoldIt(String collector, boolean lowered)
      throws Exception {
    new ChildJvm()
        .options("-Xmx400m", "-XX:+Use" + collector + "GC")
        .run(() -> assertStockStarts(300, lowered));
  }

  private static void assertStockStarts(int megabytes, boolean lowered) throws Exception {
    JobConf conf = wordJob(2);
    conf.unset(Confs.MODE);
    conf.setInt(MRJobConfig.IO_SORT_MB, megabytes);
    try (MapRun run = new MapRun(Confs.SPILLWAY, conf, 3, MapRun.newFolder())) {
      assertSameRecords(
          run.finish(words(1000, 2)).read(), new Model(conf, words(1000, 2)).partitions);
      assertThat(run.log.containing("Lowering " + MRJobConfig.IO_SORT_MB)).hasSize(lowered ? 1 : 0);
      assertThat(run.fixture.job.getInt(MRJobConfig.IO_SORT_MB, 0)).isEqualTo(megabytes);
    }
  }

  private void assertAttemptIsNative(int attempt) throws Exception {
    try (MapRun run = new MapRun(Confs.SPILLWAY, conf, attempt, MapRun.newFolder())) {
      assertMatchesModel(conf, Outcome.ofSpillway(run, words(100, 2)), words(100, 2));
    }
  }
}
