package io.spillway.collector;

import static io.spillway.testing.Differential.assertStreamsAsModel;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.util.Comparator;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes past 32 bits. These need about 6 GB of memory and 10 GB of disk. */
@Tag("large")
class LargeTest {
  @ParameterizedTest
  @ValueSource(ints = {100, 1536, 2047, 4096, 10_000})
  void overFourGigabytesInOnePartition(int sortMegabytes) throws Exception {
    assertStreams(blobJob(2), sortMegabytes, blobs(460_000, 10_000, 1).then(blobs(10, 10, 2)));
  }

  @Test
  void offsetsPastFourGigabytesAreCompressedAndEncrypted() throws Exception {
    JobConf conf = blobJob(2);
    conf.setMapOutputCompressorClass(Lz4Codec.class);
    Confs.encrypt(conf, 128);
    assertStreams(conf, 500, blobs(460_000, 10_000, 1).then(blobs(10, 10, 2)));
  }

  @Test
  void aUsersOrderSortsABufferOverTwoGigabytes() throws Exception {
    JobConf conf = blobJob(1);
    ScriptedComparator.install(conf, Comparator.comparingInt(LongWritable::hashCode));
    assertStreams(conf, 6000, blobs(300_000, 10_000, 1));
  }

  private static void assertStreams(JobConf conf, int sortMegabytes, Records records)
      throws Exception {
    conf.setInt(MRJobConfig.IO_SORT_MB, sortMegabytes);
    try (MapRun run = MapRun.spillway(conf)) {
      assertStreamsAsModel(conf, run.finish(records), records);
      assertThat(run.counter("NATIVE_TASKS")).isEqualTo(1);
    }
  }
}
