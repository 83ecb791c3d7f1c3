package io.spillway.tools.compare;

import io.spillway.tools.cli.OwnJar;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;

/** The settings that make a run stock's, Spillway's or the control. They beat the driver's own. */
final class Side {
  private static final long MB = 1 << 20;
  private static final int STOCK_BYTES_PER_RECORD = 16;

  /** Well past minspills, so that a combiner also runs in the merge. */
  private static final int CONTROL_SPILLS = 8;

  final String name;
  private final boolean spillway;

  /** For each job of a control run, how many bytes it collects before it spills. */
  private final List<Long> spillBytes = new ArrayList<>();

  private Side(String name, boolean spillway) {
    this.name = name;
    this.spillway = spillway;
  }

  static Side stock() {
    return new Side("stock", false);
  }

  static Side spillway() {
    return new Side("spillway", true);
  }

  /** Stock, with each job's buffer small enough that it spills more often than it did. */
  static Side control(List<JobFigures> stockJobs) {
    Side side = new Side("control", false);
    for (JobFigures job : stockJobs) {
      long maps = Math.max(1, job.counter(TaskCounter.SHUFFLED_MAPS) / Math.max(1, job.reducers));
      long collected =
          job.counter(TaskCounter.MAP_OUTPUT_BYTES)
              + STOCK_BYTES_PER_RECORD * job.counter(TaskCounter.MAP_OUTPUT_RECORDS);
      side.spillBytes.add(
          Math.max(64, Math.min(collected / maps / CONTROL_SPILLS, job.sortMb * MB / 3)));
    }
    return side;
  }

  void applyTo(Configuration job, int index) {
    if (spillway) {
      job.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, "io.spillway.NativeCollector");
      OwnJar.shipWith(job);
    } else {
      job.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MapTask.MapOutputBuffer.class.getName());
      // For a site that has made the collector's setting final.
      job.set("spillway.mode", "off");
    }
    if (index < spillBytes.size()) {
      long bytes = spillBytes.get(index);
      int sortMb = (int) (bytes / MB + 1);
      job.setInt(MRJobConfig.IO_SORT_MB, sortMb);
      job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, (float) bytes / (sortMb * MB));
    }
  }
}
