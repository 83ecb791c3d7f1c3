package io.spillway.bench;

import static io.spillway.bench.TimedTask.print;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;

/** A whole job on the local runner. Its maps make their records, and its reducers discard them. */
final class TimedJob {
  private static final int POLL_MILLIS = 10;

  private TimedJob() {}

  /** One split for each map, with nothing in it. */
  public static final class NoInput extends InputFormat<Object, Object> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      List<InputSplit> splits = new ArrayList<>();
      for (int map = 0; map < job.getConfiguration().getInt(TimedTask.MAPS, 0); map++) {
        splits.add(new FileSplit(new Path("file:///dev/null"), 0, 0, new String[0]));
      }
      return splits;
    }

    @Override
    @SuppressWarnings({"unchecked", "rawtypes"})
    public RecordReader<Object, Object> createRecordReader(
        InputSplit split, TaskAttemptContext task) {
      return (RecordReader) new LineRecordReader();
    }
  }

  /** Emits this map's share of the workload's records. */
  public static final class Share extends Mapper<Object, Object, Object, Object> {
    @Override
    public void run(Context context) throws IOException {
      JobConf job = new JobConf(context.getConfiguration());
      long size = job.getLong(TimedTask.SIZE, 0) / job.getInt(TimedTask.MAPS, 0);
      Mappers.of(job)
          .run(
              job,
              size,
              (key, value) -> {
                try {
                  context.write(key, value);
                } catch (InterruptedException e) {
                  throw new IOException(e);
                }
              });
    }
  }

  static void run(JobConf conf, File folder) throws Exception {
    conf.set("hadoop.tmp.dir", folder.getPath());
    conf.set("mapreduce.jobtracker.staging.root.dir", new File(folder, "staging").getPath());
    if (conf.getBoolean(TimedTask.CHECK, false)) {
      ShuffleProbe.install(conf, ShuffleProbe.class);
    }
    Job job = Job.getInstance(conf);
    job.setInputFormatClass(NoInput.class);
    job.setMapperClass(Share.class);
    job.submit();
    while (!job.isComplete()) {
      Thread.sleep(POLL_MILLIS);
    }
    if (!job.isSuccessful()) {
      throw new IOException("The job failed");
    }
    Stopwatch.printUsageSince(0);
    print("native", job.getCounters().findCounter("Spillway", "NATIVE_TASKS").getValue());
    print("digest", ShuffleProbe.digest);
  }
}
