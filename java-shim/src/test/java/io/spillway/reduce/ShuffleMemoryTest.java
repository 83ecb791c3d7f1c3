package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Await;
import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.ThisProcess;
import io.spillway.testing.XorCodec;
import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shuffle needs next to no heap, and stays inside its container. */
class ShuffleMemoryTest {
  /** Counts the records, and checks that their {@code LongWritable} keys ascend. */
  private static long countSorted(RawKeyValueIterator records) throws IOException {
    long count = 0;
    for (long last = Long.MIN_VALUE; records.next(); count++) {
      long key = records.getKey().readLong();
      if (key < last) {
        throw new AssertionError("Record " + count + " is out of order");
      }
      last = key;
    }
    return count;
  }

  private static Records ascending(int count, int valueLength) {
    return out -> {
      byte[] value = Samples.bytes(new Random(1), valueLength);
      for (int i = 0; i < count; i++) {
        out.collect(new LongWritable(i), value, 0);
      }
    };
  }

  /** The heap is all resident, as under a reducer that fills it. */
  @Test
  void fiveFetchersBring300MegabytesThroughAHeapOf64AndStayInTheContainer() throws Exception {
    new ChildJvm()
        .fullHeap(64)
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 200);
          try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(10_000, 1000));
              ReduceRun run = ReduceRun.spillway(maps.repeatTo(30)).overHttp()) {
            RawKeyValueIterator records = run.shuffle();
            byte[][] reducers = new byte[160][];
            Arrays.setAll(reducers, i -> new byte[250_000]);
            assertThat(countSorted(records)).isEqualTo(300_000);
            assertThat(reducers[159]).hasSize(250_000);
            assertThat(ThisProcess.peakResidentMegabytes()).isLessThan(200);
          }
        });
  }

  @Test
  void segmentsLeaveMemoryWhenTheReducerNeedsTheContainersRoom() throws Exception {
    new ChildJvm()
        .fullHeap(128)
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 340);
          try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(4000, 1000));
              ReduceRun run = ReduceRun.spillway(maps.repeatTo(10)).overHttp()) {
            RawKeyValueIterator records = run.shuffle();
            assertThat(run.files()).isEmpty();
            int room = 340 - (int) ThisProcess.residentMegabytes();
            ByteBuffer reducers = ByteBuffer.allocateDirect((room - 4) << 20);
            Await.until(
                "segments have left memory",
                () -> !run.files().isEmpty() && ThisProcess.residentMegabytes() <= 328);
            assertThat(countSorted(records)).isEqualTo(40_000);
            assertThat(reducers.isDirect()).isTrue();
          }
        });
  }

  @Test
  void aContainerThatIsCrowdedBeforeTheFirstFetchIsNotOverfilled() throws Exception {
    new ChildJvm()
        .fullHeap(128)
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          conf.setMapOutputCompressorClass(Lz4Codec.class);
          conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 360);
          try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(400, 1000, 1));
              ReduceRun run = ReduceRun.spillway(maps)) {
            byte[] segment = Files.readAllBytes(maps.files.get(0).toPath());
            int room = 360 - (int) ThisProcess.residentMegabytes();
            ByteBuffer jobs = ByteBuffer.allocateDirect((room - 48) << 20);
            for (int map = 0; map < 300; map++) {
              FetchFaultsTest.fetch(run, map, segment, maps.rawLength(0)).commit();
            }
            assertThat(countSorted(run.finalMerge())).isEqualTo(120_000);
            assertThat(ThisProcess.peakResidentMegabytes()).isLessThan(360);
            assertThat(jobs.isDirect()).isTrue();
          }
        });
  }

  /** Readers cannot be given back, should the reducer start a large process. */
  @Test
  void theLastMergeDoesNotFillAWideBudgetWithReaders() throws Exception {
    JobConf conf = Samples.blobJob(1);
    conf.setMapOutputCompressorClass(Lz4Codec.class);
    try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(400, 1000));
        ReduceRun run = ReduceRun.spillway(maps.repeatTo(300)).locally()) {
      assertThat(countSorted(run.shuffle())).isEqualTo(120_000);
      assertThat(run.log.containing("up to 256 MB of native memory")).hasSize(1);
      assertThat(run.summary()).doesNotContain(" 0 early merges");
    }
  }

  /** Each encrypted fetch takes 256 KB of direct memory, which only a collection would free. */
  @Test
  void encryptedFetchesLeaveNoDirectBuffers() throws Exception {
    new ChildJvm().run(ShuffleMemoryTest::fetchEncryptedSegments);
  }

  private static void fetchEncryptedSegments() throws Exception {
    JobConf conf = Samples.blobJob(1);
    Confs.encrypt(conf, 128);
    BufferPoolMXBean direct =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .findAny()
            .get();
    try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(3, 10)).repeatTo(200)) {
      AtomicLong peak = new AtomicLong();
      IntFunction<File> watching =
          map -> {
            peak.accumulateAndGet(direct.getMemoryUsed(), Math::max);
            return maps.files.get(map);
          };
      try (ReduceRun run = ReduceRun.spillway(maps).overHttp(watching)) {
        long before = direct.getMemoryUsed();
        assertThat(countSorted(run.shuffle())).isEqualTo(600);
        assertThat(peak.get() - before).isPositive().isLessThan(4 << 20);
      }
    }
  }

  /** Plays the fetcher, as Hadoop's scheduler takes quadratic time over so many maps. */
  private static void assertManySegmentsFit(int count, Class<? extends CompressionCodec> codec)
      throws Exception {
    new ChildJvm()
        .fullHeap(64)
        .after("ulimit -n 400")
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          conf.setMapOutputCompressorClass(codec);
          conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 200);
          try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(10, 100));
              ReduceRun run = ReduceRun.spillway(maps)) {
            byte[] segment = Files.readAllBytes(maps.files.get(0).toPath());
            long rawLength = maps.rawLength(0);
            for (int map = 0; map < count; map++) {
              FetchFaultsTest.fetch(run, map, segment, rawLength).commit();
            }
            assertThat(run.files().size()).isLessThan(100);
            assertThat(countSorted(run.finalMerge())).isEqualTo(10L * count);
            assertThat(ThisProcess.peakResidentMegabytes()).isLessThan(200);
          }
        });
  }

  @Test
  void aHundredThousandTinySegmentsTakeNoFileOrDecoderEach() throws Exception {
    assertManySegmentsFit(100_000, GzipCodec.class);
  }

  @Test
  void aCodecThatRunsInJavaGetsItsDecompressorsBack() throws Exception {
    assertManySegmentsFit(10_000, XorCodec.class);
  }

  @Test
  void aWideMergeByTheJobsComparatorHoldsFewKeysInTheHeap() throws Exception {
    new ChildJvm()
        .options("-Xmx40m")
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          conf.setLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, 200 << 20);
          ScriptedComparator.<LongWritable>install(
              conf, Comparator.comparingLong(key -> Long.reverse(key.get())));
          try (MapOutputs maps = new MapOutputs(conf).addSorted(ascending(2500, 0));
              ReduceRun run = ReduceRun.spillway(maps)) {
            byte[] segment = Files.readAllBytes(maps.files.get(0).toPath());
            for (int map = 0; map < 2000; map++) {
              FetchFaultsTest.fetch(run, map, segment, segment.length - 4).commit();
            }
            assertThat(run.finalMerge().next()).isTrue();
            assertThat(run.summary()).contains(" 0 early merges", "the job's comparator");
          }
        });
  }

  @Test
  void twelveHundredSegmentsOnDiskMergeAtOnceWithFewDescriptors() throws Exception {
    new ChildJvm()
        .after("ulimit -n 400")
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(300, 1000));
              ReduceRun run = ReduceRun.spillway(maps.repeatTo(1200)).locally()) {
            assertThat(countSorted(run.shuffle())).isEqualTo(360_000);
            assertThat(run.summary()).contains(" 0 early merges");
            assertThat(run.counter(TaskCounter.SPILLED_RECORDS)).isEqualTo(360_000);
          }
        });
  }

  @Tag("large")
  @Test
  void aSegmentOf3GigabytesPassesInAHeapOf16() throws Exception {
    new ChildJvm()
        .options("-Xmx16g")
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(3200, 1_000_000));
              ReduceRun remote = ReduceRun.spillway(maps.addAsEmitted(ascending(5000, 1)));
              ReduceRun local = ReduceRun.spillway(maps)) {
            assertThat(countSorted(remote.overHttp().shuffle())).isEqualTo(8200);
            assertThat(countSorted(local.locally().shuffle())).isEqualTo(8200);
          }
        });
  }

  @Tag("large")
  @Test
  void aValueOfOneAndAHalfGigabytesIsHeldOnlyInTheHeap() throws Exception {
    new ChildJvm()
        .fullHeap(3200)
        .run(() -> {
          JobConf conf = Samples.blobJob(1);
          try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(ascending(1, 1_500_000_000));
              ReduceRun run = ReduceRun.spillway(maps.addAsEmitted(ascending(9, 1)))) {
            // Writing the value has left the JDK holding a direct buffer of its size.
            long before = ThisProcess.residentMegabytes();
            RawKeyValueIterator records = run.locally().shuffle();
            assertThat(records.next()).isTrue();
            assertThat(records.getValue().available()).isEqualTo(1_500_000_000);
            assertThat(countSorted(records)).isEqualTo(9);
            assertThat(ThisProcess.peakResidentMegabytes()).isLessThan(before + 100);
          }
        });
  }
}
