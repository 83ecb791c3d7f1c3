package io.spillway.reduce;

import static io.spillway.reduce.StockOracle.assertAsStock;
import static io.spillway.testing.Samples.pick;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Await;
import io.spillway.testing.Confs;
import io.spillway.testing.KeyKind;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import io.spillway.testing.ScriptedComparator;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Any valid map output reaches the reducer as it does under stock. */
@Timeout(120)
class MergeTest {
  /** Leaves no memory for segments, and little for the merge. */
  static void starve(JobConf conf) {
    conf.setLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, 1 << 20);
  }

  @ParameterizedTest
  @EnumSource
  void builtInKeysMergeNatively(KeyKind kind) throws Exception {
    try (MapOutputs maps = new MapOutputs(kind.job(IntWritable.class, 1))) {
      for (int count : new int[] {3000, 0, 1, 700}) {
        maps.addSorted(Samples.numbered(count, 1, kind::next));
      }
      assertThat(assertAsStock(maps, false)).contains("3701 records", "order native");
    }
  }

  /** Over HTTP the small segments share connections, where an unread byte would spoil the next. */
  @ParameterizedTest
  @MethodSource("io.spillway.collector.CodecTest#codecs")
  void stocksOutputsAndOursMixUnderEachCodec(Class<? extends CompressionCodec> codec)
      throws Exception {
    JobConf conf = Samples.blobJob(1);
    conf.setMapOutputCompressorClass(codec);
    try (MapOutputs maps = new MapOutputs(conf)) {
      maps.addSorted(Records.NONE).addCollected(Records.NONE).addSorted(Samples.blobs(3, 5, 1));
      maps.repeatTo(100);
      maps.addSorted(Samples.blobs(6000, 50, 1)).addCollected(Samples.blobs(6001, 50, 1));
      // A value beyond a block codec's buffer is a block of several chunks.
      maps.addSorted(Samples.blobs(1, 300_000, 1));
      assertAsStock(maps, true);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16})
  void randomJob(int seed) throws Exception {
    Random random = new Random(seed * 0x9e3779b97f4a7c15L);
    KeyKind kind = pick(random, KeyKind.values());
    JobConf conf = kind.job(BytesWritable.class, 1);
    if (random.nextBoolean()) {
      conf.setMapOutputCompressorClass(pick(random, SnappyCodec.class, GzipCodec.class));
      conf.setInt("io.compression.codec.snappy.buffersize", pick(random, 4096, 1 << 20));
    }
    if (random.nextInt(3) == 0) {
      Confs.encrypt(conf, pick(random, 128, 256));
    }
    if (random.nextBoolean()) {
      starve(conf);
    }
    if (random.nextBoolean() && kind != KeyKind.NULL) {
      RawComparator<Object> order = comparator(conf);
      ScriptedComparator.<Writable>install(conf, (a, b) -> order.compare(b, a));
    }
    conf.setBoolean("spillway.verify", random.nextInt(3) == 0);
    try (MapOutputs maps = new MapOutputs(conf)) {
      for (int map = 1 + random.nextInt(6); map > 0; map--) {
        int count = pick(random, 0, 1, 40, 2500);
        maps.addSorted(out -> {
          for (int i = 0; i < count; i++) {
            int length = random.nextInt(400) == 0 ? 150_000 : 1 << random.nextInt(8);
            BytesWritable value = new BytesWritable(new byte[random.nextInt(length)]);
            out.collect(kind.next(random), value, 0);
          }
        });
      }
      assertAsStock(maps.repeatTo(pick(random, 1, 12)), random.nextBoolean());
    }
  }

  @SuppressWarnings("unchecked")
  private static RawComparator<Object> comparator(JobConf conf) {
    return conf.getOutputKeyComparator();
  }

  @Test
  void recordsOfNoBytesAndOfMegabytesPass() throws Exception {
    JobConf empty = Confs.job(NullWritable.class, NullWritable.class, 1);
    try (MapOutputs maps = new MapOutputs(empty)) {
      maps.addSorted(out -> {
        for (int i = 0; i < 70_000; i++) {
          out.collect(NullWritable.get(), NullWritable.get(), 0);
        }
      });
      assertAsStock(maps.repeatTo(2), false);
    }
    try (MapOutputs maps = new MapOutputs(Confs.job(Text.class, Text.class, 1))) {
      Random random = new Random(1);
      for (int map = 0; map < 3; map++) {
        maps.addSorted(out -> {
          for (int size = 1; size < 3_000_000; size *= 5) {
            Text large = new Text(Samples.word(random, size));
            out.collect(large, new Text("small"), 0);
            out.collect(new Text(Samples.word(random, 3)), large, 0);
          }
        });
      }
      assertAsStock(maps, false);
    }
  }

  @Test
  void noMapsGiveNoRecords() throws Exception {
    try (MapOutputs maps = new MapOutputs(Samples.wordJob(1))) {
      assertThat(assertAsStock(maps, false)).contains(" 0 records");
    }
  }

  @Test
  void equalKeysComeInTheOrderOfTheirMapsWheneverTheyArrive() throws Exception {
    try (MapOutputs maps = new MapOutputs(Samples.wordJob(1))) {
      for (int map = 0; map < 30; map++) {
        IntWritable number = new IntWritable(map);
        maps.addSorted(out -> out.collect(new Text("same"), number, 0));
      }
      try (ReduceRun run = ReduceRun.spillway(maps).overHttp()) {
        assertThat(ReduceRun.drain(run.shuffle()))
            .extracting(record -> record.get(1).getInt(0))
            .hasSize(30)
            .isSorted();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void moreSegmentsThanFitAreMergedInPasses(boolean ownComparator) throws Exception {
    JobConf conf = Samples.blobJob(1);
    conf.setMapOutputCompressorClass(Lz4Codec.class);
    Confs.encrypt(conf, 128);
    starve(conf);
    if (ownComparator) {
      ScriptedComparator.<LongWritable>install(conf, Comparator.reverseOrder());
    }
    try (MapOutputs maps = new MapOutputs(conf)) {
      maps.addSorted(Samples.blobs(300, 1000, 1)).addSorted(Samples.blobs(200, 2000, 1));
      assertThat(assertAsStock(maps.repeatTo(50), true)).doesNotContain(" 0 early merges");
    }
  }

  /** Thirty of a thousand segments fill half of the memory for segments. */
  @Test
  void segmentsThatWillBeTooManyAreMergedStraightFromMemory() throws Exception {
    JobConf conf = Samples.blobJob(1);
    conf.setLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, 24 << 20);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(130, 1000, 1));
        ReduceRun run = ReduceRun.spillway(maps.repeatTo(1000))) {
      byte[] segment = Files.readAllBytes(maps.files.get(0).toPath());
      for (int map = 0; map < 30; map++) {
        FetchFaultsTest.fetch(run, map, segment, segment.length - 4).commit();
      }
      Await.until("an early merge writes", () -> !run.files().isEmpty());
      assertThat(ReduceRun.drain(run.finalMerge())).hasSize(30 * 130);
      assertThat(run.summary()).contains(" 1 early merges");
      assertThat(run.counter(TaskCounter.SPILLED_RECORDS)).isBetween(1L, 30L * 130);
    }
  }

  @Test
  void aSmallInputTouchesNoFile() throws Exception {
    try (MapOutputs maps = new MapOutputs(Samples.wordJob(1)).addSorted(Samples.words(9000, 1));
        ReduceRun run = ReduceRun.spillway(maps.repeatTo(8)).overHttp()) {
      RawKeyValueIterator records = run.shuffle();
      assertThat(run.folder.list()).isEmpty();
      assertThat(ReduceRun.drain(records)).hasSize(72_000);
      assertThat(records.getProgress().getProgress()).isEqualTo(1);
      run.summary();
      assertThat(run.counter(TaskCounter.SPILLED_RECORDS)).isZero();
    }
  }

  @Test
  void theLocalRunnersOutputsAreReadWhereTheyAreAndLeftThere() throws Exception {
    JobConf conf = Samples.blobJob(1);
    starve(conf);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(2000, 1000, 1));
        ReduceRun run = ReduceRun.spillway(maps.repeatTo(3)).locally()) {
      RawKeyValueIterator records = run.shuffle();
      assertThat(run.files()).isEmpty();
      List<List<ByteBuffer>> ours = ReduceRun.drain(records);
      run.summary();
      assertThat(run.counter(TaskCounter.SPILLED_RECORDS)).isEqualTo(6000);
      assertAsStock(maps, ours);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void filesHoldPlaintextOnlyIfTheJobAllowsIt(boolean encrypted) throws Exception {
    JobConf conf = Confs.job(Text.class, Text.class, 1);
    starve(conf);
    if (encrypted) {
      Confs.encrypt(conf, 128);
    }
    Records secrets =
        out -> {
          for (int i = 0; i < 30_000; i++) {
            out.collect(new Text("key" + i), new Text("a secret value"), 0);
          }
        };
    try (MapOutputs maps = new MapOutputs(conf).addSorted(secrets).repeatTo(4);
        ReduceRun run = ReduceRun.spillway(maps).overHttp()) {
      run.shuffle();
      assertThat(run.files()).isNotEmpty();
      for (File file : run.files()) {
        assertThat(FileUtils.readFileToString(file, ISO_8859_1).contains("secret"))
            .isEqualTo(!encrypted);
      }
    }
  }
}
