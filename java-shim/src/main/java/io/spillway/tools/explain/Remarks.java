package io.spillway.tools.explain;

import io.spillway.map.MapPlan;
import io.spillway.map.StockSettings;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.record.JobCombiner;
import io.spillway.tools.cli.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** What is worth knowing about a job's settings, though it is no part of the plan. */
final class Remarks {
  final List<String> lines = new ArrayList<>();
  private final JobConf job;

  Remarks(JobConf job, Settings settings, MapPlan plan, TaskJvm jvm) throws IOException {
    this.job = job;
    lines.addAll(settings.warnings);
    otherEngines();
    assumedClasses();
    overriddenCombiner();
    limitsOfStock(jvm);
    uberMode(settings, plan);
    if (job.getTrimmedStrings(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR).length > 1) {
      lines.add(
          "Several collectors are listed. Hadoop uses the first that starts, which hides errors"
              + " and defeats strict mode. List Spillway alone: it falls back to stock by itself.");
    }
  }

  private void otherEngines() {
    for (String name : new String[] {MRConfig.FRAMEWORK_NAME, "hive.execution.engine"}) {
      String engine = job.getTrimmed(name, "");
      if (engine.matches("(?i)yarn-tez|tez|spark")) {
        lines.add(name + " is " + engine + ". Spillway has no effect on Tez or Spark.");
      }
    }
  }

  private void assumedClasses() {
    assumedClass("key", MRJobConfig.MAP_OUTPUT_KEY_CLASS, MRJobConfig.OUTPUT_KEY_CLASS);
    assumedClass("value", MRJobConfig.MAP_OUTPUT_VALUE_CLASS, MRJobConfig.OUTPUT_VALUE_CLASS);
  }

  private void assumedClass(String part, String ofMap, String ofJob) {
    if (job.get(ofMap) == null && job.get(ofJob) == null) {
      lines.add(
          "No "
              + part
              + " class is set, so this assumes Hadoop's default. If the driver sets one, add -D "
              + ofMap
              + "=CLASS.");
    }
  }

  private void overriddenCombiner() {
    String oldApi = job.getTrimmed(JobCombiner.OLD_API_SETTING);
    String newApi = job.getTrimmed(MRJobConfig.COMBINE_CLASS_ATTR);
    if (oldApi != null && newApi != null && !oldApi.equals(newApi)) {
      lines.add(
          Texts.format(
              "%s overrides %s, under stock too: %s runs, and %s does not.",
              JobCombiner.OLD_API_SETTING, MRJobConfig.COMBINE_CLASS_ATTR, oldApi, newApi));
    }
  }

  /** These matter on the day that Spillway is rolled back. */
  private void limitsOfStock(TaskJvm jvm) throws IOException {
    int sortMb = StockSettings.sortMb(job);
    int most = StockSettings.safeSortMb(jvm.heap);
    if (sortMb > most) {
      boolean certain = sortMb > StockSettings.MAX_SORT_MB || sortMb >= jvm.heap >> 20;
      lines.add(
          Texts.format(
              "This job %s not start on stock: %s is %d, and stock's buffer must be at most %d MB"
                  + " and fit the heap of %d MB. To run it without Spillway, lower that to %d.",
              certain ? "would" : "might",
              MRJobConfig.IO_SORT_MB,
              sortMb,
              StockSettings.MAX_SORT_MB,
              jvm.heap >> 20,
              most));
    }
    if (job.getInt(MRJobConfig.IO_SORT_FACTOR, MRJobConfig.DEFAULT_IO_SORT_FACTOR) < 2) {
      lines.add(MRJobConfig.IO_SORT_FACTOR + " is below 2, with which stock's merges never end.");
    }
  }

  private void uberMode(Settings settings, MapPlan plan) throws IOException {
    long heap =
        JobConf.parseMaximumHeapSizeMB(
            job.get(MRJobConfig.MR_AM_COMMAND_OPTS, MRJobConfig.DEFAULT_MR_AM_COMMAND_OPTS));
    if (!job.getBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, false) || heap <= 0) {
      return;
    }
    MapPlan uber = MapPlan.of(job, settings, TaskJvm.inMaster(job, TaskType.MAP, heap << 20));
    if (uber.memory.sizes.mostNative != plan.memory.sizes.mostNative) {
      lines.add(
          "If the job is small enough to run inside its master (uber mode), a map task takes "
              + uber.memory.description()
              + ".");
    }
  }
}
