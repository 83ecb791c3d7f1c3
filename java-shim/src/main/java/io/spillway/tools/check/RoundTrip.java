package io.spillway.tools.check;

import io.spillway.NativeCollector;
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

/** Sends sample records through the collector, which verifies them with Hadoop's reader. */
final class RoundTrip {
  /** Enough to spill and merge with a buffer of 1 MB. */
  private static final int RECORDS = 12_000;

  private static final int VALUE_BYTES = 100;

  /** The last stays empty. */
  private static final int PARTITIONS = 4;

  private RoundTrip() {}

  /** The sample's job. Codec, cipher and memory settings remain those of {@code site}. */
  static JobConf job(JobConf site) {
    JobConf job = new JobConf(site);
    job.set("spillway.mode", "strict");
    job.set("spillway.verify", "true");
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(BytesWritable.class);
    job.setOutputKeyComparatorClass(Text.Comparator.class);
    job.unset("mapred.combiner.class");
    job.unset(MRJobConfig.COMBINE_CLASS_ATTR);
    job.setNumReduceTasks(PARTITIONS);
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setCompressMapOutput(false);
    job.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, false);
    job.set(MRConfig.TASK_LOCAL_OUTPUT_CLASS, MROutputFiles.class.getName());
    if (!ClusterCheck.isInContainer()) {
      job.unset(MRJobConfig.MAP_MEMORY_MB);
    }
    return job;
  }

  static void run(JobConf job)
      throws IOException, InterruptedException, ReflectiveOperationException {
    File folder = Files.createTempDirectory("spillway-check-").toFile();
    NativeCollector<Text, BytesWritable> collector = new NativeCollector<>();
    try {
      collector.init(new StandaloneMapTask(job, 0, folder).context());
      Random random = new Random(1);
      byte[] value = new byte[VALUE_BYTES];
      for (int i = 0; i < RECORDS; i++) {
        // One partition is incompressible, and the others repeat themselves.
        int partition = i % (PARTITIONS - 1);
        if (partition == 0) {
          random.nextBytes(value);
        }
        byte[] bytes = partition == 0 ? value : new byte[VALUE_BYTES];
        collector.collect(new Text("key " + random.nextInt()), new BytesWritable(bytes), partition);
      }
      collector.flush();
    } finally {
      collector.close();
      FileUtil.fullyDelete(folder);
    }
  }
}
