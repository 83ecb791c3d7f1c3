package io.spillway.bench;

import com.sun.management.OperatingSystemMXBean;
import io.spillway.testing.MapTaskFixture;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.log4j.BasicConfigurator;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;

/**
 * One map task in a JVM of its own. Takes a local folder and the job's settings as {@code
 * NAME=VALUE}, and prints its figures in the same form.
 */
public final class TimedTask {
  static final String MAPPER = "bench.mapper";
  static final String SIZE = "bench.size";
  static final String ATTEMPT = "bench.attempt";
  static final String CHECK = "bench.check";

  /** The exit status when the collector's {@code init} turns the job down. */
  static final int REFUSED = 3;

  private TimedTask() {}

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

  public static void main(String[] args) {
    int status = 1;
    try {
      status = run(prepare(args));
    } catch (Throwable e) {
      Logger.getRootLogger().error("The task failed", e);
    }
    // A failed collector may leave threads behind.
    System.exit(status);
  }

  /** Does what a task's JVM on YARN has done before it creates the collector. */
  private static MapTaskFixture prepare(String[] args) throws IOException {
    BasicConfigurator.configure(
        new ConsoleAppender(new PatternLayout("%6r %-5p [%t] %c{1}: %m%n"), "System.err"));
    Logger.getRootLogger().setLevel(Level.INFO);
    JobConf conf = new JobConf();
    for (int i = 1; i < args.length; i++) {
      String[] setting = args[i].split("=", 2);
      conf.set(setting[0], setting[1]);
    }
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(new byte[16], credentials);
    UserGroupInformation.getCurrentUser().addCredentials(credentials);
    MapTaskFixture fixture = new MapTaskFixture(conf, conf.getInt(ATTEMPT, 0), new File(args[0]));
    FileSystem.getLocal(fixture.job);
    fixture.reporter.getCounter(TaskCounter.MAP_INPUT_RECORDS);
    Logger.getRootLogger().info("Starting " + fixture.task.getTaskID());
    return fixture;
  }

  @SuppressWarnings("unchecked")
  private static int run(MapTaskFixture fixture) throws Exception {
    JobConf job = fixture.job;
    Mappers.Mapper mapper = (Mappers.Mapper) create(job, MAPPER, null);
    Partitioner<Object, Object> partitioner =
        (Partitioner<Object, Object>)
            create(job, MRJobConfig.PARTITIONER_CLASS_ATTR, HashPartitioner.class);
    int partitions = job.getNumReduceTasks();
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

    long cpuBefore = system.getProcessCpuTime();
    long start = System.nanoTime();
    MapOutputCollector<Object, Object> collector =
        (MapOutputCollector<Object, Object>)
            create(job, MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, null);
    try {
      collector.init(fixture.context());
    } catch (IOException e) {
      Logger.getRootLogger().error("The collector refused the job", e);
      return REFUSED;
    }
    mapper.run(job, job.getLong(SIZE, 0), new Output(collector, partitioner, partitions));
    collector.flush();
    collector.close();
    long wall = System.nanoTime() - start;
    long cpu = system.getProcessCpuTime() - cpuBefore;

    print("wall", wall / 1e9);
    print("cpu", cpu / 1e9);
    print("rss", peakResidentKilobytes() / 1024.0);
    print(
        "bytes", fixture.reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).getValue());
    print("native", fixture.reporter.getCounter("Spillway", "NATIVE_TASKS").getValue());
    if (job.getBoolean(CHECK, false)) {
      print("digest", OutputDigest.of(fixture));
    }
    return 0;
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

  private static long peakResidentKilobytes() throws IOException {
    return Long.parseLong(Machine.procField("/proc/self/status", "VmHWM").replace(" kB", ""));
  }

  private static void print(String name, Object value) {
    System.out.println(name + "=" + value);
  }
}
