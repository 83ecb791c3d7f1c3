package io.spillway.map;

import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.plan.TaskPlan;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** What of one map task runs natively, and why. It needs neither a task nor the library. */
public final class MapPlan extends TaskPlan {
  /** Rust keeps about 36 bytes for each partition, and this many fit the least native memory. */
  private static final int MAX_PARTITIONS = 250_000;

  private static final String QUICK_SORT = "org.apache.hadoop.util.QuickSort";
  private static final String HEAP_SORT = "org.apache.hadoop.util.HeapSort";

  public final StockSettings stock;
  public final CombinerChoice combiner;
  public final MemoryBudget memory;

  private MapPlan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    super(job, settings, jvm, ownObstacle(job));
    stock = new StockSettings(job);
    combiner = new CombinerChoice(types, order, settings);
    memory = new MemoryBudget(stock, jvm);
  }

  /**
   * Plans one attempt of a map task.
   *
   * @throws IOException for a setting that no collector could run with
   */
  public static MapPlan of(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    try {
      return new MapPlan(job, settings, jvm);
    } catch (RuntimeException e) {
      throw invalidSetting(e);
    }
  }

  private static String ownObstacle(JobConf job) {
    if (job.getNumReduceTasks() > MAX_PARTITIONS) {
      return "the job has more than " + MAX_PARTITIONS + " reducers";
    }
    // Jobs replace the sorter to leave their records unsorted, or to keep equal keys in order.
    String sorter = job.getTrimmed(MRJobConfig.MAP_SORT_CLASS, QUICK_SORT);
    if (!sorter.equals(QUICK_SORT) && !sorter.equals(HEAP_SORT)) {
      return MRJobConfig.MAP_SORT_CLASS + " names the job's own sorter, " + Settings.quote(sorter);
    }
    return null;
  }

  @Override
  public String toString() {
    return describe("; combiner " + combiner.description(), memory);
  }
}
