package io.spillway.bench;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** All runs of one workload. A figure that was not measured is NaN. */
final class Result {
  final Workload workload;

  /** Why a contestant has no figures: it refuses, fails, hangs or is wrong. */
  final Map<Contestant, String> dropped = new EnumMap<>(Contestant.class);

  private final Map<Contestant, List<Properties>> runs = new EnumMap<>(Contestant.class);

  Result(Workload workload) {
    this.workload = workload;
  }

  void add(Contestant contestant, Properties figures) {
    runs.computeIfAbsent(contestant, each -> new ArrayList<>()).add(figures);
  }

  boolean has(Contestant contestant) {
    return runs.containsKey(contestant) && !dropped.containsKey(contestant);
  }

  /** Whether it ran at all, with a result or without. */
  boolean took(Contestant contestant) {
    return runs.containsKey(contestant) || dropped.containsKey(contestant);
  }

  static double figure(Properties run, String name) {
    return Double.parseDouble(run.getProperty(name, "NaN"));
  }

  double[] sorted(Contestant contestant, String figure) {
    if (!has(contestant)) {
      return new double[] {Double.NaN};
    }
    return runs.get(contestant).stream().mapToDouble(run -> figure(run, figure)).sorted().toArray();
  }

  double median(Contestant contestant, String figure) {
    double[] values = sorted(contestant, figure);
    return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
  }

  double stockOverOurs(String figure) {
    return median(Contestant.STOCK, figure) / median(Contestant.SPILLWAY, figure);
  }

  double bestPeerOverOurs(String figure) {
    double nativeTask = median(Contestant.NATIVETASK, figure) / median(Contestant.SPILLWAY, figure);
    return Double.isNaN(nativeTask) || stockOverOurs(figure) < nativeTask
        ? stockOverOurs(figure)
        : nativeTask;
  }
}
