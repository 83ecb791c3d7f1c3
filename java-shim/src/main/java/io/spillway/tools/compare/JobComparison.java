package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** One job of the driver: its medians under both collectors, and how it ran. */
final class JobComparison {
  private static final String TASK_GROUP = TaskCounter.class.getName();

  /** Hadoop's counters that a collector can affect, or must not. The others are in the JSON. */
  private static final String SHOWN_FRAMEWORK_COUNTERS =
      "(MAP|COMBINE|REDUCE)_(INPUT|OUTPUT)_.*|SPILLED_RECORDS|GC_TIME_MILLIS"
          + "|MAP_PHYSICAL_MEMORY_BYTES_MAX|FILE_BYTES_WRITTEN|NUM_FAILED_MAPS";

  /** One figure under both collectors; null where it is unknown. */
  static final class Figure {
    final String name;
    final Long stock;
    final Long spillway;

    Figure(String name, Long stock, Long spillway) {
      this.name = name;
      this.stock = stock;
      this.spillway = spillway;
    }

    /** Stock's over Spillway's, or nothing. */
    String ratio() {
      boolean known = stock != null && spillway != null && stock > 0 && spillway > 0;
      return known ? Texts.format("%.2fx", (double) stock / spillway) : "";
    }

    String[] asTime() {
      return new String[] {name, seconds(stock), seconds(spillway), ratio()};
    }

    String[] asCount() {
      String ratio = Objects.equals(stock, spillway) ? "same" : ratio();
      return new String[] {name, Texts.format("%,d", stock), Texts.format("%,d", spillway), ratio};
    }

    static String seconds(Long millis) {
      return millis == null ? "unknown" : Texts.format("%,.2f s", millis / 1000.0);
    }
  }

  final String name;
  final int number;
  final String collector;
  final boolean outputCompared;
  final List<Figure> millis = new ArrayList<>();
  final List<Figure> counters = new ArrayList<>();
  private final transient List<JobFigures> stock;
  private final transient List<JobFigures> spillway;

  JobComparison(
      int index, List<Run> stockRuns, List<Run> spillwayRuns, Predicate<String> isCompared) {
    stock = stockRuns.stream().map(run -> run.jobs.get(index)).collect(Collectors.toList());
    spillway = counterparts(stockRuns.get(0), index, spillwayRuns);
    name = stock.get(0).name;
    number = index + 1;
    outputCompared = isCompared.test(stock.get(0).outputFolder);
    collector = describeCollector();
    millis.add(figure("Map time", job -> job.mapMillis));
    millis.add(figure("Map CPU", job -> job.mapCpuMillis));
    millis.add(figure("Whole job", job -> job.jobMillis));
    counterNames().forEach((group, names) -> names.forEach(counter -> addCounter(group, counter)));
  }

  /** Jobs that run side by side may start in any order, so a unique name counts first. */
  private static List<JobFigures> counterparts(Run reference, int index, List<Run> runs) {
    String name = reference.jobs.get(index).name;
    List<JobFigures> found = new ArrayList<>();
    for (Run run : runs) {
      List<JobFigures> named =
          run.jobs.stream().filter(job -> job.name.equals(name)).collect(Collectors.toList());
      found.add(named.size() == 1 ? named.get(0) : run.jobs.get(index));
    }
    return found;
  }

  String title() {
    return "Job " + number + ": " + name;
  }

  String remarks() {
    return collector + (outputCompared ? "" : " Its output is outside {out}, and not compared.");
  }

  private String describeCollector() {
    if (spillway.get(0).reducers == 0) {
      return "Map-only: such a job has no collector, so Spillway has no effect.";
    }
    if (spillway.stream().anyMatch(job -> job.counters.isEmpty())) {
      return "Unknown whether it ran natively: no counters. Is the job history server running?";
    }
    long natives = spillway.stream().mapToLong(JobFigures::nativeTasks).sum();
    long all = natives + spillway.stream().mapToLong(JobFigures::fallbackTasks).sum();
    if (all == 0) {
      return "Did not run natively: no map task used Spillway (is spillway.mode off?).";
    }
    if (natives < all) {
      return Texts.format(
          "%s: %d of %d map tasks fell back to stock; their logs say why.",
          natives == 0 ? "Did not run natively" : "Ran partly natively", all - natives, all);
    }
    String combiner = "";
    if (spillway.stream().anyMatch(job -> job.nativeCombinerTasks() > 0)) {
      combiner = ", combiner included";
    } else if (spillway.get(0).counter(TaskCounter.COMBINE_INPUT_RECORDS) > 0) {
      combiner = ", with the combiner called back in Java";
    }
    return Texts.format("Ran natively in %d of %d map tasks%s.", natives, all, combiner);
  }

  private Map<String, Set<String>> counterNames() {
    Map<String, Set<String>> names = new LinkedHashMap<>();
    names.put(TASK_GROUP, new LinkedHashSet<>());
    for (JobFigures job : new JobFigures[] {stock.get(0), spillway.get(0)}) {
      job.counters.forEach(
          (group, values) ->
              names.computeIfAbsent(group, g -> new LinkedHashSet<>()).addAll(values.keySet()));
    }
    names.remove(JobFigures.SPILLWAY_GROUP);
    return names;
  }

  private void addCounter(String group, String counter) {
    boolean framework =
        group.startsWith(FileSystemCounter.class.getPackage().getName() + ".")
            || group.equals("Shuffle Errors");
    Figure figure =
        figure(framework ? counter : group + ": " + counter, job -> job.counter(group, counter));
    if ((!framework || counter.matches(SHOWN_FRAMEWORK_COUNTERS))
        && (figure.stock != 0 || figure.spillway != 0)) {
      counters.add(figure);
    }
  }

  private Figure figure(String label, Function<JobFigures, Long> value) {
    return new Figure(label, median(stock, value), median(spillway, value));
  }

  private static Long median(List<JobFigures> jobs, Function<JobFigures, Long> value) {
    long[] known =
        jobs.stream().map(value).filter(Objects::nonNull).mapToLong(v -> v).sorted().toArray();
    if (known.length == 0) {
      return null;
    }
    long lower = known[(known.length - 1) / 2];
    return lower + (known[known.length / 2] - lower) / 2;
  }

  /** The side-by-side table, its heading first. */
  List<String[]> rows() {
    List<String[]> rows = new ArrayList<>();
    rows.add(new String[] {"", "Stock", "Spillway", "Ratio"});
    millis.forEach(figure -> rows.add(figure.asTime()));
    counters.forEach(figure -> rows.add(figure.asCount()));
    return rows;
  }
}
