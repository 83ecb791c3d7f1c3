package io.spillway.map;

import io.spillway.bridge.Native;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * The settings by which the stock collector spills, checked as it checks them. Its fields are the
 * twins of those of Rust's {@code Stock}.
 */
public final class StockSettings {
  public static final int MAX_SORT_MB = 2047;

  /** Not a constant in every Hadoop that we support. */
  private static final String SPILL_LIMIT = "mapreduce.task.spill.files.count.limit";

  public final long buffer;
  public final long softLimit;
  public final int minSpillsForCombine;

  /** Null for no limit. */
  public final Integer maxSpills;

  StockSettings(JobConf job) throws IOException {
    buffer = (long) sortMb(job) << 20;
    minSpillsForCombine =
        Math.max(0, getInt(job, MRJobConfig.MAP_COMBINE_MIN_SPILLS, 3, Integer.MIN_VALUE));
    int limit = getInt(job, SPILL_LIMIT, -1, -1);
    maxSpills = limit < 0 ? null : limit;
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
  public static int safeSortMb(long heap) {
    return (int) Math.min(MAX_SORT_MB, (heap >> 20) * 5 / 8);
  }

  /**
   * The job itself if stock can run its buffer size in this JVM, since a combiner can tell how
   * often stock spills. Otherwise a copy with a safe size.
   */
  public static JobConf runnable(JobConf job) throws IOException {
    int wanted = sortMb(job);
    if (wanted <= safeSortMb(Runtime.getRuntime().maxMemory())
        || canRun(wanted, TaskJvm.maxHeap())) {
      return job;
    }
    int safe = safeSortMb(TaskJvm.maxHeap());
    Native.LOG.warn(
        "Lowering {} to {}, which the stock collector can run", MRJobConfig.IO_SORT_MB, safe);
    JobConf lowered = new JobConf(job);
    lowered.setInt(MRJobConfig.IO_SORT_MB, safe);
    return lowered;
  }

  /** Whether stock could start with a buffer of this size, in a heap of so many bytes. */
  static boolean canRun(int sortMb, long heap) {
    return sortMb <= safeSortMb(heap) || (sortMb <= MAX_SORT_MB && fitsHeap(sortMb, heap));
  }

  private static boolean fitsHeap(long megabytes, long heap) {
    long largestPool = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP) {
        largestPool = Math.max(largestPool, pool.getUsage().getMax());
      }
    }
    // The rest is for the mapper and for what the JVM already holds.
    return megabytes << 20 <= Math.min(largestPool / 16 * 15, heap / 8 * 7);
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
