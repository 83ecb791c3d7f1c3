package io.spillway.map;

import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.plan.TaskPlan;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** How one map task will run. {@link MapPlanner} makes it. */
public final class MapPlan extends TaskPlan {
  public final StockSettings stock;
  public final CombinerChoice combiner;
  public final MemoryBudget memory;

  MapPlan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    super(job, settings, jvm, ownObstacle(job));
    stock = new StockSettings(job);
    combiner = new CombinerChoice(types, order, settings);
    memory = new MemoryBudget(stock, jvm);
  }

  private static String ownObstacle(JobConf job) {
    return job.getNumReduceTasks() > MapPlanner.MAX_PARTITIONS
        ? "the job has more than " + MapPlanner.MAX_PARTITIONS + " reducers"
        : null;
  }

  @Override
  public String toString() {
    return describe("; combiner " + combiner.description(), memory);
  }
}
