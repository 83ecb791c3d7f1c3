package io.spillway.tools.compare;

import java.util.List;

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
}
