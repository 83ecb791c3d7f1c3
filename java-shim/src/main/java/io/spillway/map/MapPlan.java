package io.spillway.map;

import io.spillway.plan.CodecChoice;
import io.spillway.plan.OrderChoice;
import io.spillway.plan.Settings;
import io.spillway.plan.Storage;
import io.spillway.plan.TaskJvm;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** How one map task will run. {@link MapPlanner} makes it, and it never changes. */
public final class MapPlan {
  public final RecordTypes types;
  public final StockSettings stock;
  public final OrderChoice order;
  public final CombinerChoice combiner;
  public final CodecChoice codec;
  public final MemoryBudget memory;
  public final Storage storage;
  public final boolean verify;

  /** Why the task cannot run natively, or null if it can. */
  public final String obstacle;

  MapPlan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    stock = new StockSettings(job);
    types = new RecordTypes(job);
    order = new OrderChoice(types);
    combiner = new CombinerChoice(types, order, settings);
    codec = new CodecChoice(job);
    memory = new MemoryBudget(stock, jvm);
    storage = new Storage(job);
    verify = settings.verify;
    String tooWide =
        job.getNumReduceTasks() > MapPlanner.MAX_PARTITIONS
            ? "the job has more than " + MapPlanner.MAX_PARTITIONS + " reducers"
            : null;
    obstacle = first(settings.obstacle(job, jvm), storage.obstacle, tooWide, codec.obstacle());
  }

  private static String first(String... obstacles) {
    for (String obstacle : obstacles) {
      if (obstacle != null) {
        return obstacle;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return "order "
        + order.description()
        + "; combiner "
        + combiner.description()
        + "; codec "
        + codec.description()
        + (storage.encrypted ? "; encrypted" : "")
        + (verify ? "; verified" : "")
        + "; memory "
        + memory.description();
  }
}
