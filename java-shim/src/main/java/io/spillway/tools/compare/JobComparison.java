package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.probe.Probes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** One job of the driver: its medians under both engines, and how it ran. */
final class JobComparison {
  private static final String TASK_GROUP = TaskCounter.class.getName();

  /** Hadoop's counters that an engine can affect, or must not. The others are in the JSON. */
  private static final String SHOWN_FRAMEWORK_COUNTERS =
      "(MAP|COMBINE|REDUCE)_(INPUT|OUTPUT)_.*|SPILLED_RECORDS|GC_TIME_MILLIS"
          + "|REDUCE_SHUFFLE_BYTES|(MAP|REDUCE)_PHYSICAL_MEMORY_BYTES_MAX|FILE_BYTES_WRITTEN|NUM_FAILED_(MAPS|REDUCES)";

  /** The routes that a key order can take, by the names that the tasks give them. */
  private static final Map<String, String> ROUTES = new LinkedHashMap<>();

  static {
    ROUTES.put("built-in", "built in");
    ROUTES.put("guessed", "guessed, and checked by the job's comparator");
    ROUTES.put("none", "not needed, with one map output to read");
    ROUTES.put("Java", "sorted in Java by the job's comparator");
  }

  /** One figure under both engines; null where it is unknown. */
  static final class Figure {
    final String name;
    final Long stock;
    final Long spillway;

    Figure(String name, Long stock, Long spillway) {
      this.name = name;
      this.stock = stock;
      this.spillway = spillway;
    }
  }

  final String name;
  final int number;

  /** How the map tasks and the reduce tasks ran; null for a side that was not tried. */
  final String collector;

  final String shuffle;
  final List<Figure> millis = new ArrayList<>();
  final List<Figure> counters = new ArrayList<>();
  private final transient List<JobFigures> stock = new ArrayList<>();
  private final transient List<JobFigures> spillway = new ArrayList<>();

  JobComparison(int index, List<Run> stockRuns, List<Run> spillwayRuns, Request request) {
    stockRuns.forEach(run -> stock.add(run.jobs.get(index)));
    spillwayRuns.forEach(run -> spillway.add(run.jobs.get(index)));
    name = stock.get(0).name;
    number = index + 1;
    millis.add(figure("Map time", job -> job.mapMillis));
    millis.add(figure("Map CPU", job -> job.mapCpuMillis));
    if (hasReducers()) {
      collector = request.map ? describe(Side.MAP) : null;
      shuffle = request.reduce ? describe(Side.REDUCE) : null;
      millis.add(figure("Reduce time", job -> job.reduceMillis));
      millis.add(figure("Reduce CPU", job -> job.reduceCpuMillis));
    } else {
      collector = "Map-only: such a job neither sorts nor merges, so Spillway has no effect.";
      shuffle = null;
    }
    millis.add(figure("Whole job", job -> job.jobMillis));
    counterNames().forEach((group, names) -> names.forEach(counter -> addCounter(group, counter)));
  }

  boolean hasReducers() {
    return spillway.get(0).reducers > 0;
  }

  boolean combinesInexactly() {
    return stock.get(0).inexactCombiner;
  }

  private String describe(Side side) {
    String tasks = side.noun + " tasks";
    if (spillway.stream().anyMatch(job -> job.counters.isEmpty())) {
      return "No counters tell how the " + tasks + " ran. Is the job history server running?";
    }
    long natives = sum(JobFigures.SPILLWAY_GROUP, side.nativeTasks);
    long all = natives + sum(JobFigures.SPILLWAY_GROUP, side.fallbackTasks);
    if (all == 0) {
      return "Did not run natively: no "
          + side.noun
          + " task used Spillway (is spillway.mode off, or the job near its limit on counters?).";
    }
    if (natives < all) {
      return Texts.format(
          "%s: %d of %d %s fell back to stock; their logs say why.%s",
          natives == 0 ? "Did not run natively" : "Ran partly natively",
          all - natives,
          all,
          tasks,
          routes(side));
    }
    return Texts.format(
        "Ran natively in %d of %d %s%s.%s",
        natives, all, tasks, side == Side.MAP ? combiner() : "", routes(side));
  }

  private String combiner() {
    if (sum(JobFigures.SPILLWAY_GROUP, "NATIVE_COMBINER_TASKS") > 0) {
      return ", combiner included";
    }
    boolean combined = spillway.get(0).counter(TaskCounter.COMBINE_INPUT_RECORDS) > 0;
    return combined ? ", with the combiner called back in Java" : "";
  }

  /** A guess can fail in some tasks and hold in others. */
  private String routes(Side side) {
    StringJoiner routes = new StringJoiner(", ", " The key order was ", ".").setEmptyValue("");
    ROUTES.forEach((route, words) -> {
      long tasks = sum(Probes.COUNTERS, side.orderPrefix + route);
      if (tasks > 0) {
        routes.add(words + " (" + Texts.count(tasks, "task") + ")");
      }
    });
    return routes.toString();
  }

  private long sum(String group, String counter) {
    return spillway.stream().mapToLong(job -> job.counter(group, counter)).sum();
  }

  private Map<String, Set<String>> counterNames() {
    Map<String, Set<String>> names = new LinkedHashMap<>();
    names.put(TASK_GROUP, new LinkedHashSet<>());
    for (JobFigures job : new JobFigures[] {stock.get(0), spillway.get(0)}) {
      job.counters.forEach((group, values) ->
          names.computeIfAbsent(group, g -> new LinkedHashSet<>()).addAll(values.keySet()));
    }
    names.remove(JobFigures.SPILLWAY_GROUP);
    names.remove(Probes.COUNTERS);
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
}
