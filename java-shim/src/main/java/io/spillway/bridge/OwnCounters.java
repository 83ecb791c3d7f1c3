package io.spillway.bridge;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.CounterGroupFactory;
import org.apache.hadoop.mapreduce.counters.Limits;

/**
 * The counters of the group "Spillway". A job with too many counters fails, so ours are added after
 * the job's own, and only where there is room to spare.
 */
public final class OwnCounters {
  private static final String GROUP = "Spillway";

  /** Ours on both sides together. {@code conf/mapred-site.xml} raises the limits by these. */
  private static final int OUR_COUNTERS = 5;

  private static final int OUR_GROUPS = 1;

  /** Hadoop's that count toward the limits: shuffle errors, and bytes of input and of output. */
  private static final int HADOOPS_COUNTERS = 8;

  private static final int HADOOPS_GROUPS = 3;

  private final Task task;
  private final List<String> names = new ArrayList<>();

  public OwnCounters(Task task) {
    this.task = task;
  }

  /** Notes a counter that this task is to add one to. */
  public void add(String name) {
    names.add(name);
  }

  /** For the end of the task. Never fails. */
  public void publish() {
    if (!names.isEmpty() && hasRoom(task, OUR_COUNTERS)) {
      for (String name : names) {
        countersOf(task).incrCounter(GROUP, name, 1);
      }
    } else if (!names.isEmpty()) {
      Native.LOG.info("Spillway leaves out its counters {}: the job is near its limit", names);
    }
    names.clear();
  }

  /** Whether the job can be expected to have room for so many more counters, in one more group. */
  public static boolean hasRoom(Task task, int wanted) {
    Counters all = countersOf(task);
    if (all == null) {
      return false;
    }
    int counters = 0;
    int groups = 0;
    for (Counters.Group group : all) {
      if (isTheJobs(group.getName())) {
        counters += group.size();
        groups++;
      }
    }
    return fits(
            counters + HADOOPS_COUNTERS,
            wanted,
            Limits.getCountersMax(),
            MRJobConfig.COUNTERS_MAX_KEY,
            MRJobConfig.COUNTERS_MAX_DEFAULT)
        && fits(
            groups + HADOOPS_GROUPS,
            OUR_GROUPS,
            Limits.getGroupsMax(),
            MRJobConfig.COUNTER_GROUPS_MAX_KEY,
            MRJobConfig.COUNTER_GROUPS_MAX_DEFAULT);
  }

  /**
   * The limit is on all tasks' counters together, and a task sees only its own. So half is left to
   * the others, unless the limit has been raised beyond the default that this task keeps within.
   */
  private static boolean fits(
      int used, int wanted, int tasksLimit, String setting, int defaultLimit) {
    if (used + wanted <= Math.min(tasksLimit, defaultLimit) / 2) {
      return true;
    }
    int limit = Math.min(tasksLimit, mastersLimit(setting, defaultLimit));
    return used + wanted <= limit / 2 || (used <= defaultLimit && defaultLimit + wanted <= limit);
  }

  /** A task takes its limits from the job, but the master takes them from its node's own files. */
  private static int mastersLimit(String setting, int defaultLimit) {
    Configuration site = new Configuration(false);
    site.addResource("core-site.xml");
    site.addResource("mapred-site.xml");
    return site.getInt(setting, defaultLimit);
  }

  private static boolean isTheJobs(String group) {
    return !CounterGroupFactory.isFrameworkGroup(group)
        && !group.startsWith("org.apache.hadoop.mapreduce.lib.")
        && !group.equals("Shuffle Errors")
        && !group.equals(GROUP);
  }

  /** Null if this Hadoop does not show them. */
  private static Counters countersOf(Task task) {
    try {
      Method getter = Task.class.getDeclaredMethod("getCounters");
      getter.setAccessible(true);
      return (Counters) getter.invoke(task);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return null;
    }
  }
}
