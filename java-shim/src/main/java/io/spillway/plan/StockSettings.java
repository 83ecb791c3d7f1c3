package io.spillway.plan;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The settings by which the stock collector spills, checked as it checks them. */
public final class StockSettings {
  public static final int MAX_SORT_MB = 2047;

  /** Not a constant in every Hadoop that we support. */
  private static final String SPILL_LIMIT = "mapreduce.task.spill.files.count.limit";

  public final long buffer;
  public final long softLimit;
  public final int minSpillsForCombine;

  /** -1 for no limit. */
  public final int maxSpills;

  public final boolean limitsBytesWritten;

  StockSettings(JobConf job) throws IOException {
    limitsBytesWritten = job.getLong(MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES, -1) >= 0;
    buffer = (long) sortMb(job) << 20;
    minSpillsForCombine = getInt(job, MRJobConfig.MAP_COMBINE_MIN_SPILLS, 3, Integer.MIN_VALUE);
    maxSpills = getInt(job, SPILL_LIMIT, -1, -1);
    float percent;
    try {
      percent = job.getFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.8f);
    } catch (NumberFormatException e) {
      percent = Float.NaN;
    }
    if (!(percent > 0 && percent <= 1)) {
      throw invalid(job, MRJobConfig.MAP_SORT_SPILL_PERCENT, "a number above 0 and at most 1");
    }
    softLimit = (long) (buffer * percent);
  }

  public static int sortMb(JobConf job) throws IOException {
    return getInt(job, MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB, 1);
  }

  /** Stock's buffer is one array, and some garbage collectors can give it only 2/3 of the heap. */
  public static int safeSortMb(TaskJvm jvm) {
    return (int) Math.min(MAX_SORT_MB, (jvm.heap >> 20) * 5 / 8);
  }

  /**
   * The job's own buffer size if stock can run it in this JVM, since a combiner can tell how often
   * stock spills. Otherwise a safe size.
   */
  public static int runnableSortMb(JobConf job, TaskJvm jvm) throws IOException {
    int wanted = sortMb(job);
    int safe = safeSortMb(jvm);
    return wanted <= safe || (wanted <= MAX_SORT_MB && fitsHeap(wanted, jvm)) ? wanted : safe;
  }

  private static boolean fitsHeap(long megabytes, TaskJvm jvm) {
    long largestPool = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP) {
        largestPool = Math.max(largestPool, pool.getUsage().getMax());
      }
    }
    // The rest is for the mapper and for what the JVM already holds.
    return megabytes << 20 <= Math.min(largestPool / 16 * 15, jvm.heap / 8 * 7);
  }

  private static int getInt(JobConf job, String name, int fallback, int least) throws IOException {
    int value;
    try {
      value = job.getInt(name, fallback);
    } catch (NumberFormatException e) {
      throw invalid(job, name, "a whole number");
    }
    if (value < least) {
      throw invalid(job, name, "a whole number of at least " + least);
    }
    return value;
  }

  private static IOException invalid(JobConf job, String name, String expected) {
    return new IOException(
        "Invalid \"" + name + "\": " + Settings.quote(job.getTrimmed(name)) + "; use " + expected);
  }
}
