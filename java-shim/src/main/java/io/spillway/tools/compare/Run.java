package io.spillway.tools.compare;

import java.util.List;
import java.util.stream.Collectors;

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

  /** Jobs that run side by side may start in any order, so a unique name counts first. */
  JobFigures counterpart(Run reference, int index) {
    String wanted = reference.jobs.get(index).name;
    List<JobFigures> named =
        jobs.stream().filter(job -> job.name.equals(wanted)).collect(Collectors.toList());
    return named.size() == 1 ? named.get(0) : jobs.get(index);
  }

  boolean hasNativeTask(Side side) {
    return jobs.stream().anyMatch(job -> job.ofSpillway(side.nativeTasks) > 0);
  }
}
