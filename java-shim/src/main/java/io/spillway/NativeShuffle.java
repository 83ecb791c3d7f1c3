package io.spillway;

import io.spillway.bridge.Native;
import io.spillway.bridge.NativeLibrary;
import io.spillway.bridge.OwnCounters;
import io.spillway.bridge.Startup;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.reduce.NativeMerger;
import io.spillway.reduce.ReducePlan;
import java.io.IOException;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;

/**
 * The class to name in {@code mapreduce.job.reduce.shuffle.consumer.plugin.class}. Hadoop's own
 * code fetches; the merge is native, or stock's where the plan says that it must be.
 */
public final class NativeShuffle<K, V> extends Shuffle<K, V> {
  private NativeMerger<K, V> merger;
  private OwnCounters counters;

  @Override
  @SuppressWarnings("rawtypes") // As in the method that it overrides.
  protected MergeManager<K, V> createMergeManager(ShuffleConsumerPlugin.Context context) {
    counters = new OwnCounters(context.getReduceTask());
    Startup startup =
        new Startup(context.getJobConf(), context.getReduceTask().getTaskID(), "shuffle") {
          @Override
          protected String startNatively(Settings settings, TaskJvm jvm) throws IOException {
            return start(context, ReducePlan.of(context.getJobConf(), settings, jvm));
          }
        };
    try {
      if (startup.run() == Startup.Route.FALLBACK) {
        counters.add("FALLBACK_REDUCE_TASKS");
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
    return merger != null ? merger : super.createMergeManager(context);
  }

  private String start(ShuffleConsumerPlugin.Context<?, ?> context, ReducePlan plan)
      throws IOException {
    if (plan.obstacle == null) {
      NativeLibrary.load();
      merger = new NativeMerger<>(context, plan);
      Native.LOG.info("Spillway reduce plan: {}", plan);
      counters.add("NATIVE_REDUCE_TASKS");
    }
    return plan.obstacle;
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    try {
      return super.run();
    } catch (Throwable e) {
      // Hadoop does not close a plugin that has failed.
      if (merger != null) {
        merger.release();
      }
      throw e;
    }
  }

  @Override
  public void close() {
    if (merger != null) {
      merger.finish();
    }
    if (counters != null) {
      counters.publish();
    }
    super.close();
  }

  /** After the last record: "built-in", "guessed", "Java" or "none"; null on stock. */
  public String orderRoute() {
    return merger == null ? null : merger.orderRoute();
  }
}
