package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertStreamsAsModel;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.wordJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.plan.TaskJvm;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import java.util.Random;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A task writes no more than under stock, however little native memory it has. */
class NoMoreThanStockTest {
  private static final int MEGABYTE = 1 << 20;

  /** The records are just short of stock's first spill. With no room, the heap has to hold them. */
  @ParameterizedTest(name = "{0} MB at {1}, values of {2} bytes, room {3}")
  @CsvSource({
    "1, 0.8, 0, true", "1, 1.0, 100, true", "16, 0.8, 90, true", "16, 1.0, 9000, true",
        "16, 0.8, 5000000, true",
    "40, 0.8, 4, true", "40, 0.8, 4, false", "40, 1.0, 9000, false", "40, 0.8, 300, false",
        "40, 0.8, 15000000, false"
  })
  void whatStockHoldsInMemoryIsNeverSpilled(int sortMb, float percent, int length, boolean room)
      throws Exception {
    JobConf conf = blobJob(1);
    conf.setInt(MRJobConfig.IO_SORT_MB, sortMb);
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, percent);
    if (!room) {
      leaveNoRoom(conf);
    }
    Records records =
        blobs((int) (0.999 * percent * sortMb * MEGABYTE / (16 + 12 + length)), length, 1);
    try (MapRun run = MapRun.spillway(conf)) {
      assertStreamsAsModel(conf, run.finish(records), records);
      String summary = run.log.containing("Spillway summary: ").get(0);
      assertThat(summary).contains(" 0 spills");
      assertThat(summary.contains("peak heap 0 MB")).as(summary).isEqualTo(room);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "java"})
  void aCombinerThatShrinksItsInputWritesNoMore(String route) throws Exception {
    JobConf conf = wordJob(2);
    conf.setInt(MRJobConfig.IO_SORT_MB, 30);
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, IntSumReducer.class, Reducer.class);
    conf.set("spillway.combiner", route);
    leaveNoRoom(conf);
    String padding = Samples.word(new Random(1), 170);
    assertWritesNoMore(
        conf,
        out ->
            numbered(400_000, 1, random -> new Text(random.nextInt(20_000) + padding)).emit(out));
  }

  @ParameterizedTest
  @ValueSource(classes = {Lz4Codec.class, DefaultCodec.class})
  void aJobWithADiskLimitWritesNoMore(Class<? extends CompressionCodec> codec) throws Exception {
    JobConf conf = wordJob(2);
    conf.setMapOutputCompressorClass(codec);
    conf.setLong(MRJobConfig.JOB_SINGLE_DISK_LIMIT_BYTES, 50 * MEGABYTE);
    assertWritesNoMore(
        conf,
        numbered(
            40_000,
            2,
            random ->
                new Text("https://example.com/items/" + random.nextInt() + "/reviews?page=1")));
  }

  @Test
  void oneLongKeyAddsNoMergePass() throws Exception {
    JobConf conf = wordJob(1);
    conf.setInt(MRJobConfig.IO_SORT_MB, 10);
    Records tiny = numbered(1_000_000, 1, random -> new Text(Integer.toString(random.nextInt())));
    Records records = out -> out.collect(new Text(new byte[7 * MEGABYTE]), new IntWritable(), 0);
    try (MapRun run = MapRun.spillway(conf)) {
      long before = bytesWritten();
      long output = run.finish(records.then(tiny)).dataFile.length();
      assertThat(bytesWritten() - before).isLessThan(2 * output);
      assertThat(run.counter(TaskCounter.SPILLED_RECORDS)).isLessThanOrEqualTo(2_000_002);
    }
  }

  /** There are too many small buffers for one merge, so they are joined in the heap first. */
  @Test
  void manyBuffersAreWrittenOnlyOnceBeforeTheOutput() throws Exception {
    Outcome ours = assertAsModel(blobJob(2), blobs(14_000, 1000, 2));
    assertThat(ours.counter(TaskCounter.SPILLED_RECORDS)).isLessThanOrEqualTo(2 * 14_000 + 7000);
  }

  private static void leaveNoRoom(JobConf conf) {
    conf.setLong(MRJobConfig.MAP_MEMORY_MB, (TaskJvm.maxHeap() >> 20) + 1);
  }

  private static void assertWritesNoMore(JobConf conf, Records records) throws Exception {
    long start = bytesWritten();
    Outcome.ofStock(conf, records);
    long stock = bytesWritten() - start;
    Outcome.ofSpillway(conf, records);
    assertThat(bytesWritten() - start - stock).isPositive().isLessThanOrEqualTo(stock);
  }

  private static long bytesWritten() {
    return FileSystem.getGlobalStorageStatistics().get("file") == null
        ? 0
        : FileSystem.getGlobalStorageStatistics().get("file").getLong("bytesWritten");
  }
}
