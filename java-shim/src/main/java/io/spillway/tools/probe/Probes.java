package io.spillway.tools.probe;

import io.spillway.bridge.OwnCounters;
import io.spillway.fold.Fold;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * How {@code compare} sees inside tasks. A probe is a plugin that passes every call on to the real
 * one, stock's or Spillway's, and reports through counters and files. Only the jobs that {@code
 * compare} runs have probes.
 */
public final class Probes {
  public static final String COUNTERS = "io.spillway.compare";

  /** What the task's process and its children used. Hadoop misses children that have ended. */
  public static final String CPU_MILLIS = "CPU_MILLIS";

  /** These begin the names of counters of tasks, and the order's route ends them. */
  public static final String MAP_ORDER = "MAP_ORDER ";

  public static final String REDUCE_ORDER = "REDUCE_ORDER ";

  static final String COLLECTOR = COUNTERS + ".collector";
  static final String SHUFFLE = COUNTERS + ".shuffle";
  static final String RECEIPTS = COUNTERS + ".receipts";
  private static final String FOLD = COUNTERS + ".fold";

  /** Seven for the two sides' routes, one for the CPU time, and Spillway's own five. */
  private static final int MOST_COUNTERS = 13;

  private Probes() {}

  /** Makes a job run these two plugins, each inside its probe. */
  public static void install(Configuration job, String collector, String shuffle) {
    job.set(COLLECTOR, collector);
    job.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, CollectorProbe.class.getName());
    job.set(SHUFFLE, shuffle);
    job.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, ShuffleProbe.class.getName());
  }

  /**
   * Makes each reducer leave a {@link Receipt} under {@code folder}.
   *
   * @param fold what the job's combiner does, if that is an exact fold; otherwise null
   */
  public static void recordInputs(Configuration job, String folder, Fold fold) {
    job.set(RECEIPTS, folder);
    job.set(FOLD, fold == null ? "" : fold.op + "," + fold.type + "," + fold.start);
  }

  public static Fold foldOf(Configuration job) {
    String[] parts = job.getStrings(FOLD);
    if (parts == null) {
      return null;
    }
    return new Fold(
        Fold.Op.valueOf(parts[0]), Fold.Type.valueOf(parts[1]), Long.parseLong(parts[2]));
  }

  /** The route is null if the task ran on stock. */
  static void count(Task task, Reporter reporter, String side, String route) {
    if (!OwnCounters.hasRoom(task, MOST_COUNTERS)) {
      return;
    }
    Configuration job = task.getConf();
    if (route != null) {
      reporter.incrCounter(COUNTERS, side + route, 1);
    }
    boolean hasOwnProcess =
        MRConfig.YARN_FRAMEWORK_NAME.equals(job.get(MRConfig.FRAMEWORK_NAME))
            && !job.getBoolean("mapreduce.task.uberized", false);
    if (hasOwnProcess) {
      reporter.incrCounter(COUNTERS, CPU_MILLIS, ProcessCpu.millis());
    }
  }
}
