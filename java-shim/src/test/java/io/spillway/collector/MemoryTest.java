package io.spillway.collector;

import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertStreamsAsModel;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.ThisProcess;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;

/** YARN kills a container whose process tree's resident size passes its limit. */
class MemoryTest {
  private static final int CONTAINER_MB = 1024;
  private static final int HEAP_MB = 820;

  @Test
  void aFullHeapStaysInsideTheContainerWhateverBufferIsAskedFor() throws Exception {
    inDefaultContainer(
        () -> {
          JobConf conf = blobJob(16);
          conf.setInt(MRJobConfig.IO_SORT_MB, 4096);
          assertStaysInside(conf, blobs(700_000, 300, 16));
        });
  }

  @Test
  void aHeapOfNineTenthsOfALargerContainerLeavesRoomToRunNatively() throws Exception {
    new ChildJvm()
        .fullHeap(1843)
        .options("-XX:TieredStopAtLevel=4", "-XX:+UseG1GC")
        .run(
            () -> {
              JobConf conf = blobJob(16);
              conf.setInt(MRJobConfig.IO_SORT_MB, 100);
              assertStaysInside(conf, blobs(300_000, 300, 16), 2048);
            });
  }

  @Test
  void aUsersOrderCompressionAndEncryptionStayInside() throws Exception {
    inDefaultContainer(
        () -> {
          JobConf conf = blobJob(16);
          conf.setInt(MRJobConfig.IO_SORT_MB, 700);
          conf.setMapOutputCompressorClass(SnappyCodec.class);
          Confs.encrypt(conf, 128);
          ScriptedComparator.install(conf, Comparator.comparingInt(LongWritable::hashCode));
          assertStaysInside(conf, blobs(300_000, 400, 16));
        });
  }

  @Test
  void hugeValuesAreStreamed() throws Exception {
    inDefaultContainer(
        () -> {
          JobConf conf = blobJob(1);
          conf.setInt(MRJobConfig.IO_SORT_MB, 100);
          assertStaysInside(conf, blobs(3, 90 << 20, 1));
        });
  }

  /** Stock merges ten spills at a time, so it holds only ten such keys at once. */
  @Test
  void manySpillsOfHugeKeysStayInside() throws Exception {
    inDefaultContainer(
        () -> {
          JobConf conf = Confs.job(BytesWritable.class, LongWritable.class, 1);
          conf.setInt(MRJobConfig.IO_SORT_MB, 4);
          assertStaysInside(
              conf,
              out -> blobs(36, 5 << 20, 1).emit((number, blob, p) -> out.collect(blob, number, p)));
        });
  }

  @Test
  void aHundredThousandPartitionsStayInside() throws Exception {
    inDefaultContainer(
        () -> {
          JobConf conf = blobJob(100_000);
          conf.setInt(MRJobConfig.IO_SORT_MB, 2);
          assertStaysInside(conf, blobs(300_000, 300, 100_000));
        });
  }

  /** Stock copies such a value once, into an array of its size. */
  @Test
  void aHugeValueNeedsNoMoreHeapThanUnderStock() throws Exception {
    new ChildJvm()
        .options("-Xmx64m")
        .run(
            () -> {
              BytesWritable value = new BytesWritable(new byte[20 << 20]);
              for (String collector : Arrays.asList(Confs.STOCK, Confs.SPILLWAY)) {
                try (MapRun run = new MapRun(collector, blobJob(1), 0, MapRun.newFolder())) {
                  run.collect(new LongWritable(), value, 0);
                  assertThat(run.finish(Records.NONE).dataFile.length()).isGreaterThan(20 << 20);
                }
              }
            });
  }

  @Test
  void aLargeBufferCostsNothingUntilItIsUsed() throws Exception {
    JobConf conf = wordJob(2);
    conf.setInt(MRJobConfig.IO_SORT_MB, 4096);
    long before = ThisProcess.residentMegabytes();
    try (MapRun run = MapRun.spillway(conf)) {
      words(1000, 2).emit(run);
      assertThat(ThisProcess.residentMegabytes() - before).isLessThan(100);
      assertMatchesModel(conf, Outcome.ofSpillway(run, Records.NONE), words(1000, 2));
    }
  }

  @Test
  void pagesAreGivenBackWhenAChildProcessTakesTheRoom() throws Exception {
    new ChildJvm().fullHeap(128).run(MemoryTest::shareTheContainerWithAChild);
  }

  private static void shareTheContainerWithAChild() throws Exception {
    int container = 600;
    int childHeap = 250;
    JobConf conf = blobJob(2);
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, container);
    conf.setInt(MRJobConfig.IO_SORT_MB, 400);
    Records bulk = blobs(30_000, 10_000, 2);
    Records trickle = blobs(100, 10_000, 2);
    try (MapRun run = MapRun.spillway(conf)) {
      bulk.emit(run);
      assertThat(ThisProcess.residentMegabytes() + childHeap).isGreaterThan(container);
      Process child = new ChildJvm().fullHeap(childHeap).command(() -> System.in.read()).start();
      Records all = bulk;
      try {
        for (int i = 0; i < 200 && ThisProcess.residentMegabytes() + childHeap > container; i++) {
          Thread.sleep(100);
          trickle.emit(run);
          all = all.then(trickle);
        }
        assertThat(ThisProcess.residentMegabytes() + childHeap).isLessThanOrEqualTo(container);
      } finally {
        child.destroyForcibly().waitFor();
      }
      assertStreamsAsModel(conf, run.finish(Records.NONE), all);
    }
  }

  private static void inDefaultContainer(ChildJvm.Scenario scenario) throws Exception {
    // With the optimizing compiler, whose memory is in the container too.
    new ChildJvm().fullHeap(HEAP_MB).options("-XX:TieredStopAtLevel=4").run(scenario);
  }

  private static void assertStaysInside(JobConf conf, Records records) throws Exception {
    assertStaysInside(conf, records, CONTAINER_MB);
  }

  private static void assertStaysInside(JobConf conf, Records records, int container)
      throws Exception {
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, container);
    try (MapRun run = MapRun.spillway(conf)) {
      MapOutput output = run.finish(records);
      long peak = ThisProcess.peakResidentMegabytes();
      System.out.println("Peak resident size: " + peak + " MB");
      assertThat(peak)
          .as("peak resident MB")
          .isBetween(Runtime.getRuntime().maxMemory() >> 20, container - 1L);
      assertStreamsAsModel(conf, output, records);
    }
  }
}
