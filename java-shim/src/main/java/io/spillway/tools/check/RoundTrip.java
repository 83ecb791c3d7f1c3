package io.spillway.tools.check;

import io.spillway.NativeCollector;
import io.spillway.record.JobCombiner;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Sends sample records through the collector, which verifies them with Hadoop's reader, and then
 * through the shuffle.
 */
final class RoundTrip {
  /** Enough to spill and merge with a buffer of 1 MB. */
  private static final int RECORDS = 12_000;

  private static final int VALUE_BYTES = 100;

  /** The last stays empty. */
  private static final int PARTITIONS = 3;

  private RoundTrip() {}

  /** The sample's job. Codec, cipher and memory settings remain those of {@code site}. */
  static JobConf job(JobConf site) {
    JobConf job = new JobConf(site);
    job.set("spillway.mode", "strict");
    job.set("spillway.verify", "true");
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(BytesWritable.class);
    job.setOutputKeyComparatorClass(Text.Comparator.class);
    job.unset(JobCombiner.OLD_API_SETTING);
    job.unset(MRJobConfig.COMBINE_CLASS_ATTR);
    job.unset(MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT);
    job.setNumReduceTasks(PARTITIONS);
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setCompressMapOutput(false);
    job.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, false);
    job.set(MRConfig.TASK_LOCAL_OUTPUT_CLASS, MROutputFiles.class.getName());
    if (!ClusterCheck.isInContainer()) {
      job.unset(MRJobConfig.MAP_MEMORY_MB);
      job.unset(MRJobConfig.REDUCE_MEMORY_MB);
    }
    return job;
  }

  static void run(JobConf job) throws IOException, InterruptedException, ClassNotFoundException {
    File folder = Files.createTempDirectory("spillway-check-").toFile();
    try {
      StandaloneMapTask map = new StandaloneMapTask(job, 0, folder);
      long[] checksums = collect(map);
      for (int partition = 0; partition < PARTITIONS; partition++) {
        ReduceTrip.run(map, partition, checksums[partition]);
      }
    } finally {
      FileUtil.fullyDelete(folder);
    }
  }

  /** Returns each partition's checksum. */
  private static long[] collect(StandaloneMapTask map)
      throws IOException, InterruptedException, ClassNotFoundException {
    long[] checksums = new long[PARTITIONS];
    NativeCollector<Text, BytesWritable> collector = new NativeCollector<>();
    try {
      collector.init(map.context());
      Random random = new Random(1);
      for (int i = 0; i < RECORDS; i++) {
        // One partition is incompressible, and the other repeats itself.
        int partition = i % (PARTITIONS - 1);
        Text key = new Text("key " + random.nextInt());
        BytesWritable value = new BytesWritable(new byte[VALUE_BYTES]);
        if (partition == 0) {
          random.nextBytes(value.getBytes());
        }
        checksums[partition] += ReduceTrip.checksum(key, value);
        collector.collect(key, value, partition);
      }
      collector.flush();
    } finally {
      collector.close();
    }
    return checksums;
  }
}
