package io.spillway;

import io.spillway.plan.Plan;
import io.spillway.plan.Planner;
import io.spillway.plan.Settings;
import io.spillway.plan.StockSettings;
import io.spillway.plan.TaskJvm;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * The class to name in {@code mapreduce.job.map.output.collector.class}. It runs a task natively,
 * or on the stock collector where the plan says that it must.
 */
public final class NativeCollector<K, V> implements MapOutputCollector<K, V> {
  private static final String COUNTERS = "Spillway";

  private MapOutputCollector<K, V> collector;

  @Override
  public void init(Context context) throws IOException, ClassNotFoundException {
    JobConf job = context.getJobConf();
    Settings settings = new Settings(job);
    for (String warning : settings.warnings) {
      Native.LOG.warn(warning);
    }
    TaskJvm jvm = TaskJvm.current(job, context.getMapTask().getTaskID().getId());
    if (settings.mode == Settings.Mode.OFF) {
      useStock(context, jvm, "spillway.mode is off");
      return;
    }

    Plan plan = Planner.plan(job, settings, jvm);
    String obstacle = plan.obstacle;
    NativePlan nativePlan = null;
    if (obstacle == null) {
      try {
        NativeLibrary.load();
        nativePlan = new NativePlan(plan, job);
      } catch (IOException e) {
        obstacle = e.getMessage();
      }
    }
    if (obstacle == null) {
      collector = new NativeOutputBuffer<>(plan, nativePlan);
      collector.init(context);
      Native.LOG.info("Spillway plan: {}", plan);
      count(context, "NATIVE_TASKS");
      if (plan.combiner.fold != null) {
        count(context, "NATIVE_COMBINER_TASKS");
      }
    } else if (settings.mode == Settings.Mode.STRICT) {
      throw new IOException("spillway.mode is strict, and Spillway cannot run: " + obstacle);
    } else {
      useStock(context, jvm, obstacle);
      count(context, "FALLBACK_TASKS");
    }
  }

  private void useStock(Context context, TaskJvm jvm, String why)
      throws IOException, ClassNotFoundException {
    Native.LOG.info("Spillway is using the stock collector: {}", why);
    JobConf job = context.getJobConf();
    int sortMb = StockSettings.runnableSortMb(job, jvm);
    if (sortMb != StockSettings.sortMb(job)) {
      Native.LOG.warn(
          "Lowering {} to {}, which the stock collector can run", MRJobConfig.IO_SORT_MB, sortMb);
      job = new JobConf(job);
      job.setInt(MRJobConfig.IO_SORT_MB, sortMb);
    }
    collector = new MapTask.MapOutputBuffer<>();
    collector.init(new Context(context.getMapTask(), job, context.getReporter()));
  }

  private static void count(Context context, String counter) {
    context.getReporter().incrCounter(COUNTERS, counter, 1);
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException, InterruptedException {
    collector.collect(key, value, partition);
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    collector.flush();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    if (collector != null) {
      collector.close();
    }
  }
}
