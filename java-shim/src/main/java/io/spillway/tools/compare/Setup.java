package io.spillway.tools.compare;

import io.spillway.NativeCollector;
import io.spillway.NativeShuffle;
import io.spillway.fold.Fold;
import io.spillway.map.MapPlan;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.record.JobCombiner;
import io.spillway.tools.cli.OwnJar;
import io.spillway.tools.probe.Probes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;

/** The settings that make a run stock's, Spillway's or the control. They beat the driver's own. */
final class Setup {
  private static final long MB = 1 << 20;
  private static final int STOCK_BYTES_PER_RECORD = 16;

  /** Well past minspills, so that a combiner also runs in the merge. */
  private static final int CONTROL_SPILLS = 8;

  /** A few records, so that a tiny job's spill percent stays above zero. */
  private static final long LEAST_SPILL_BYTES = 64;

  final String name;
  private final boolean nativeMap;
  private final boolean nativeReduce;

  /** The folder in which reducers leave their receipts, or null if they record nothing. */
  String receipts;

  /** For each job of a control run, how many bytes it collects before it spills. */
  private final List<Long> spillBytes = new ArrayList<>();

  private Setup(String name, boolean nativeMap, boolean nativeReduce) {
    this.name = name;
    this.nativeMap = nativeMap;
    this.nativeReduce = nativeReduce;
  }

  static Setup stock() {
    return new Setup("stock", false, false);
  }

  static Setup spillway(Request request) {
    return new Setup("spillway", request.map, request.reduce);
  }

  /** Stock, with each job's buffer small enough that it spills more often than it did. */
  static Setup control(List<JobFigures> stockJobs) {
    Setup setup = new Setup("control", false, false);
    for (JobFigures job : stockJobs) {
      long maps = Math.max(1, job.counter(TaskCounter.SHUFFLED_MAPS) / Math.max(1, job.reducers));
      long collected =
          job.counter(TaskCounter.MAP_OUTPUT_BYTES)
              + STOCK_BYTES_PER_RECORD * job.counter(TaskCounter.MAP_OUTPUT_RECORDS);
      // A third of the buffer is well below where stock spilled before.
      long bytes = Math.min(collected / maps / CONTROL_SPILLS, job.sortMb * MB / 3);
      setup.spillBytes.add(Math.max(LEAST_SPILL_BYTES, bytes));
    }
    return setup;
  }

  void applyTo(Configuration job, int index) {
    OwnJar.shipWith(job);
    Probes.install(
        job,
        (nativeMap ? NativeCollector.class : MapTask.MapOutputBuffer.class).getName(),
        (nativeReduce ? NativeShuffle.class : Shuffle.class).getName());
    if (receipts != null) {
      Probes.recordInputs(job, receipts, exactFold(new JobConf(job)));
    }
    if (!nativeMap && !nativeReduce) {
      // For a site that has made the plugins' settings final.
      job.set("spillway.mode", "off");
    }
    if (index < spillBytes.size()) {
      long bytes = spillBytes.get(index);
      int sortMb = (int) (bytes / MB + 1);
      job.setInt(MRJobConfig.IO_SORT_MB, sortMb);
      job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, (float) bytes / (sortMb * MB));
    }
  }

  /** The fold that Spillway's map tasks may apply at any time, or null. Every run uses the same. */
  private static Fold exactFold(JobConf job) {
    if (!JobCombiner.isSet(job)) {
      return null;
    }
    try {
      Fold fold =
          MapPlan.of(job, new Settings(job), TaskJvm.onYarn(job, TaskType.MAP)).combiner.fold;
      return fold != null && fold.isExact() ? fold : null;
    } catch (IOException | RuntimeException | LinkageError e) {
      // The tasks meet the same fault, and report it as they would without compare.
      return null;
    }
  }
}
