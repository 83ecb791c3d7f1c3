package io.spillway;

import io.spillway.bridge.Native;
import io.spillway.bridge.NativeLibrary;
import io.spillway.bridge.OwnCounters;
import io.spillway.bridge.Startup;
import io.spillway.map.MapPlan;
import io.spillway.map.NativeOutputBuffer;
import io.spillway.map.StockSettings;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;

/**
 * The class to name in {@code mapreduce.job.map.output.collector.class}. It runs a task natively,
 * or on the stock collector where the plan says that it must.
 */
public final class NativeCollector<K, V> implements MapOutputCollector<K, V> {
  private MapOutputCollector<K, V> collector;
  private NativeOutputBuffer<K, V> nativeBuffer;

  private boolean foldIsUncounted;
  private OwnCounters counters;

  @Override
  public void init(Context context) throws IOException, ClassNotFoundException {
    counters = new OwnCounters(context.getMapTask());
    Startup startup =
        new Startup(context.getJobConf(), context.getMapTask().getTaskID(), "collector") {
          @Override
          protected String startNatively(Settings settings, TaskJvm jvm)
              throws IOException, ClassNotFoundException {
            return start(context, MapPlan.of(context.getJobConf(), settings, jvm));
          }
        };
    Startup.Route route = startup.run();
    if (route == Startup.Route.FALLBACK) {
      counters.add("FALLBACK_TASKS");
    }
    if (route != Startup.Route.NATIVE) {
      collector = new MapTask.MapOutputBuffer<>();
      JobConf job = StockSettings.runnable(context.getJobConf());
      collector.init(new Context(context.getMapTask(), job, context.getReporter()));
    }
  }

  private String start(Context context, MapPlan plan) throws IOException, ClassNotFoundException {
    if (plan.obstacle == null) {
      NativeLibrary.load();
      NativeOutputBuffer<K, V> buffer = new NativeOutputBuffer<>(plan);
      buffer.init(context);
      Native.LOG.info("Spillway plan: {}", plan);
      collector = buffer;
      nativeBuffer = buffer;
      counters.add("NATIVE_TASKS");
      foldIsUncounted = plan.combiner.fold != null;
    }
    return plan.obstacle;
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException, InterruptedException {
    collector.collect(key, value, partition);
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    collector.flush();
    if (foldIsUncounted) {
      countFold();
    }
    counters.publish();
  }

  private void countFold() {
    foldIsUncounted = false;
    String obstacle = nativeBuffer.foldObstacle();
    if (obstacle == null) {
      counters.add("NATIVE_COMBINER_TASKS");
    } else {
      Native.LOG.info("Spillway left values for the combiner to fold: {}", obstacle);
    }
  }

  @Override
  public void close() throws IOException, InterruptedException {
    if (collector != null) {
      collector.close();
    }
  }

  /** After a flush: "built-in", "guessed" or "Java"; null if the task ran on stock. */
  public String orderRoute() {
    return nativeBuffer == null ? null : nativeBuffer.orderRoute();
  }
}
