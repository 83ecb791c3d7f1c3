package io.spillway.collector;

import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertStreamsAsModel;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Await;
import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.ScriptedValue;
import io.spillway.testing.ThisProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** YARN kills a container whose process tree's resident size passes its limit. */
class MemoryTest {
  private static final int CONTAINER_MB = 1024;
  private static final int HEAP_MB = 820;

  @Test
  void aFullHeapStaysInsideTheContainerWhateverBufferIsAskedFor() throws Exception {
    inDefaultContainer(() -> {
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
        .run(() -> {
          JobConf conf = blobJob(16);
          conf.setInt(MRJobConfig.IO_SORT_MB, 100);
          assertStaysInside(conf, blobs(300_000, 300, 16), 2048);
        });
  }

  @Test
  void aUsersOrderCompressionAndEncryptionStayInside() throws Exception {
    inDefaultContainer(() -> {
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
    inDefaultContainer(() -> {
      JobConf conf = blobJob(1);
      conf.setInt(MRJobConfig.IO_SORT_MB, 100);
      assertStaysInside(conf, blobs(3, 90 << 20, 1));
    });
  }

  /** Stock merges ten spills at a time, so it holds only ten such keys at once. */
  @Test
  void manySpillsOfHugeKeysStayInside() throws Exception {
    inDefaultContainer(() -> {
      JobConf conf = Confs.job(BytesWritable.class, LongWritable.class, 1);
      conf.setInt(MRJobConfig.IO_SORT_MB, 4);
      assertStaysInside(
          conf,
          out -> blobs(36, 5 << 20, 1).emit((number, blob, p) -> out.collect(blob, number, p)));
    });
  }

  @Test
  void aHundredThousandPartitionsStayInside() throws Exception {
    inDefaultContainer(() -> {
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
        .run(() -> {
          BytesWritable value = new BytesWritable(new byte[20 << 20]);
          for (String collector : Arrays.asList(Confs.STOCK, Confs.SPILLWAY)) {
            try (MapRun run = new MapRun(collector, blobJob(1), 0, MapRun.newFolder())) {
              run.collect(new LongWritable(), value, 0);
              assertThat(run.finish(Records.NONE).dataFile.length()).isGreaterThan(20 << 20);
            }
          }
        });
  }

  /** Stock takes 100 MB for its buffer, and the value goes straight into that. */
  @ParameterizedTest
  @ValueSource(ints = {0, 600_000})
  void aValueWrittenIntByIntNeedsNoMoreHeapThanStocksBuffer(int recordsBefore) throws Exception {
    new ChildJvm()
        .options("-Xmx180m")
        .run(() -> {
          byte[] held = new byte[50 << 20];
          JobConf conf = Confs.job(LongWritable.class, ScriptedValue.class, 1);
          conf.setInt(MRJobConfig.IO_SORT_MB, 100);
          conf.setInt(MRJobConfig.MAP_MEMORY_MB, 300);
          try (MapRun run = MapRun.spillway(conf)) {
            for (int i = 0; i < recordsBefore; i++) {
              run.collect(
                  new LongWritable(i), new ScriptedValue(out -> out.write(held, 0, 100)), 0);
            }
            ScriptedValue.Script ints =
                out -> {
                  for (int i = 0; i < (70 << 20) / Integer.BYTES; i++) {
                    out.writeInt(i);
                  }
                };
            run.collect(new LongWritable(), new ScriptedValue(ints), 0);
            assertThat(run.finish(Records.NONE).dataFile.length())
                .isGreaterThan((70 << 20) + 110L * recordsBefore);
            assertThat(run.log.containing(" 0 spills")).hasSize(recordsBefore == 0 ? 1 : 0);
          }
          assertThat(held).hasSize(50 << 20);
        });
  }

  /** A heap may have been lowered to leave more room for native memory. */
  @Test
  void aHeapTooSmallForStocksBufferIsLeftToTheMapper() throws Exception {
    new ChildJvm()
        .options("-Xmx64m")
        .run(() -> {
          JobConf conf = blobJob(2);
          conf.setInt(MRJobConfig.IO_SORT_MB, 100);
          conf.setInt(MRJobConfig.MAP_MEMORY_MB, 200);
          Records records = blobs(7000, 10_000, 2);
          try (MapRun run = MapRun.spillway(conf)) {
            assertStreamsAsModel(conf, run.finish(records), records);
            assertThat(run.log.containing("peak heap 0 MB")).hasSize(1);
          }
        });
  }

  @Test
  void pagesAreGivenBackInTheMiddleOfTheMerge() throws Exception {
    new ChildJvm()
        .fullHeap(200)
        .options("-XX:MaxDirectMemorySize=1g")
        .run(MemoryTest::fillTheContainerWhileCombining);
  }

  private static void fillTheContainerWhileCombining() throws Exception {
    JobConf conf = blobJob(8);
    conf.setInt(MRJobConfig.IO_SORT_MB, 100);
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, Hoarder.CONTAINER_MB);
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, Hoarder.class, Reducer.class);
    Records records = blobs(7500, 10_000, 8);
    try (MapRun run = MapRun.spillway(conf)) {
      MapOutput output = run.finish(records);
      assertThat(Hoarder.RESIDENT.get(0)).isGreaterThan(Hoarder.CONTAINER_MB);
      assertThat(Hoarder.RESIDENT.get(2)).isLessThan(Hoarder.CONTAINER_MB - 16);
      assertThat(run.log.containing(" 0 spills")).hasSize(1);
      assertStreamsAsModel(conf, output, records);
    }
  }

  /**
   * Takes what is left of the container, and a little more, as it starts on the first partition.
   */
  static final class Hoarder
      extends Reducer<LongWritable, BytesWritable, LongWritable, BytesWritable> {
    static final int CONTAINER_MB = 500;
    static final List<Long> RESIDENT = new ArrayList<>();
    static ByteBuffer hoard;

    @Override
    protected void setup(Context context) throws IOException {
      if (hoard == null) {
        hoard =
            ByteBuffer.allocateDirect(
                (int) (CONTAINER_MB + 5 - ThisProcess.residentMegabytes()) << 20);
      }
      RESIDENT.add(ThisProcess.residentMegabytes());
    }
  }

  @Test
  void aLargeBufferCostsNothingUntilItIsUsed() throws Exception {
    new ChildJvm().fullHeap(64).run(MemoryTest::useLittleOfALargeBuffer);
  }

  private static void useLittleOfALargeBuffer() throws Exception {
    JobConf conf = wordJob(2);
    // The first task of a JVM also loads classes.
    Outcome.ofSpillway(conf, Records.NONE);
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
      AtomicReference<Records> all = new AtomicReference<>(bulk);
      try {
        Await.until(
            "there is room for the child",
            () -> {
              Thread.sleep(100);
              trickle.emit(run);
              all.set(all.get().then(trickle));
              return ThisProcess.residentMegabytes() + childHeap <= container;
            });
      } finally {
        child.destroyForcibly().waitFor();
      }
      assertStreamsAsModel(conf, run.finish(Records.NONE), all.get());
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
