package io.spillway.bench;

import static io.spillway.bench.TimedTask.print;

import io.spillway.tools.check.StandaloneMapTask;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.log4j.Logger;

/** Times a map task from its collector's {@code init} to its {@code close}. */
final class TimedMap {
  private TimedMap() {}

  /** The floor: what the task costs with no collector. */
  public static final class Discard implements MapOutputCollector<Object, Object> {
    /** Keeps the compiler from dropping the partitioner's work. */
    long partitionSum;

    @Override
    public void init(Context context) {}

    @Override
    public void collect(Object key, Object value, int partition) {
      partitionSum += partition;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  /** Returns false if the collector turns the job down. */
  @SuppressWarnings("unchecked")
  static boolean run(JobConf conf, File folder) throws Exception {
    StandaloneMapTask fixture =
        new StandaloneMapTask(conf, conf.getInt(TimedTask.ATTEMPT, 0), folder);
    JobConf job = fixture.job;
    // A task's JVM on YARN has done these before it creates the collector.
    FileSystem.getLocal(job);
    fixture.reporter.getCounter(TaskCounter.MAP_INPUT_RECORDS);
    Logger.getRootLogger().info("Starting " + fixture.task.getTaskID());
    Mappers.Mapper mapper = Mappers.of(job);
    Partitioner<Object, Object> partitioner =
        (Partitioner<Object, Object>)
            create(job, MRJobConfig.PARTITIONER_CLASS_ATTR, HashPartitioner.class);

    Stopwatch stopwatch = new Stopwatch();
    MapOutputCollector<Object, Object> collector =
        (MapOutputCollector<Object, Object>)
            create(job, MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, null);
    try {
      collector.init(fixture.context());
    } catch (IOException e) {
      Logger.getRootLogger().error("The collector refused the job", e);
      return false;
    }
    mapper.run(
        job,
        job.getLong(TimedTask.SIZE, 0),
        new Output(collector, partitioner, job.getNumReduceTasks()));
    collector.flush();
    collector.close();
    stopwatch.stopAndPrint();

    print(
        "shuffled",
        fixture.reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).getValue());
    print("native", fixture.reporter.getCounter("Spillway", "NATIVE_TASKS").getValue());
    if (job.getBoolean(TimedTask.CHECK, false)) {
      print("digest", MapOutputs.digest(fixture));
    }
    if (job.get(MapOutputs.FOLDER) != null) {
      MapOutputs.keep(fixture);
    }
    return true;
  }

  /** What stands between a mapper and the collector, in either API. */
  private static final class Output implements OutputCollector<Object, Object> {
    private final MapOutputCollector<Object, Object> collector;
    private final Partitioner<Object, Object> partitioner;
    private final int partitions;

    Output(
        MapOutputCollector<Object, Object> collector,
        Partitioner<Object, Object> partitioner,
        int partitions) {
      this.collector = collector;
      this.partitioner = partitioner;
      this.partitions = partitions;
    }

    @Override
    public void collect(Object key, Object value) throws IOException {
      try {
        collector.collect(key, value, partitioner.getPartition(key, value, partitions));
      } catch (InterruptedException e) {
        throw new IOException(e);
      }
    }
  }

  private static Object create(JobConf job, String setting, Class<?> otherwise) {
    return ReflectionUtils.newInstance(job.getClass(setting, otherwise), job);
  }
}
