package io.spillway.tools.compare;

import java.util.List;
import java.util.Objects;
import org.apache.hadoop.mapreduce.TaskCounter;

/** One successful run of the driver. */
final class Run {
  final String name;
  final List<JobFigures> jobs;

  /** Why tasks fell back, where they log to the driver's own log. */
  final List<String> fallbackReasons;

  Run(String name, List<JobFigures> jobs, List<String> fallbackReasons) {
    this.name = name;
    this.jobs = jobs;
    this.fallbackReasons = fallbackReasons;
  }

  /**
   * Puts the jobs in the order of their counterparts. Jobs that run side by side may start in any
   * order, and Pig gives them all one name.
   */
  void alignWith(Run reference) {
    for (int i = 0; i < Math.min(jobs.size(), reference.jobs.size()); i++) {
      JobFigures wanted = reference.jobs.get(i);
      int best = i;
      for (int other = i + 1; other < jobs.size(); other++) {
        if (likeness(wanted, jobs.get(other)) > likeness(wanted, jobs.get(best))) {
          best = other;
        }
      }
      jobs.add(i, jobs.remove(best));
    }
  }

  /** Each sign outweighs all that follow it. */
  private static int likeness(JobFigures a, JobFigures b) {
    boolean[] signs = {
      a.name.equals(b.name),
      Objects.equals(a.outputFolder, b.outputFolder),
      a.counter(TaskCounter.MAP_OUTPUT_BYTES) == b.counter(TaskCounter.MAP_OUTPUT_BYTES),
      a.counter(TaskCounter.MAP_INPUT_RECORDS) == b.counter(TaskCounter.MAP_INPUT_RECORDS)
    };
    int likeness = 0;
    for (boolean sign : signs) {
      likeness = 2 * likeness + (sign ? 1 : 0);
    }
    return likeness;
  }

  boolean hasNativeTask(Side side) {
    return jobs.stream().anyMatch(job -> job.ofSpillway(side.nativeTasks) > 0);
  }
}
