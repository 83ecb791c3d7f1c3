package io.spillway.bench;

import static io.spillway.bench.Contestant.OTHER;
import static io.spillway.bench.Contestant.SPILLWAY;
import static io.spillway.bench.Report.number;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.spillway.bench.Table.Goal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The columns of a table in docs/benchmarks.md. */
final class Columns {
  private static final double MEGABYTE = 1e6;

  /** Each heading, with what a row shows under it. */
  final Map<String, Function<Result, String>> all = new LinkedHashMap<>();

  private final Table table;
  private final List<Contestant> contestants;

  Columns(Options options, Table table, List<Result> results) {
    this.table = table;
    contestants =
        Arrays.stream(Contestant.values())
            .filter(contestant -> results.stream().anyMatch(result -> result.took(contestant)))
            .collect(toList());
    all.put("Workload", result -> result.workload.title);
    all.put("Size", result -> result.workload.describe(options.scaled(result.workload.size)));
    for (Contestant contestant : contestants) {
      all.put(contestant.title, result -> wall(result, contestant));
    }
    if (contestants.contains(OTHER)) {
      add("x other", "%.2f", row -> row.median(OTHER, "wall") / row.median(SPILLWAY, "wall"));
    }
    add("x stock", "%.1f", result -> result.stockOverOurs("wall"));
    if (table.goal == Goal.BETTER_PEER) {
      add("x better peer", "%.1f", table::ratio);
    }
    if (table.goal == Goal.STOCK_CPU) {
      addCosts();
    } else {
      all.put("Target", this::target);
      add("CPU", "%.2f", result -> 1 / result.bestPeerOverOurs("cpu"));
      addEach("Peak MB", "rss", "%.0f", 1);
    }
  }

  private void addCosts() {
    if (table.kind == Kind.YARN_JOB) {
      addEach("Map phase", "map_wall", "%.1f", 1);
      addEach("Reduce phase", "reduce_wall", "%.1f", 1);
      addEach("Map CPU", "map_cpu", "%.1f", 1);
      addEach("Reduce CPU", "reduce_cpu", "%.1f", 1);
    } else {
      addEach("Written MB", "written", "%.1f", MEGABYTE);
      addEach("Shuffled MB", "shuffled", "%.1f", MEGABYTE);
      addEach("CPU", "cpu", "%.1f", 1);
    }
    add("x stock's CPU", "%.1f", table::ratio);
    all.put("Target", this::target);
  }

  private void add(String heading, String pattern, ToDoubleFunction<Result> figure) {
    all.put(heading, result -> number(pattern, figure.applyAsDouble(result)));
  }

  /** One column that holds a figure of stock and of each form of Spillway. */
  private void addEach(String heading, String figure, String pattern, double unit) {
    List<Contestant> shown =
        contestants.stream()
            .filter(contestant -> contestant == Contestant.STOCK || contestant.usesSpillway())
            .collect(toList());
    all.put(
        heading + ": " + shown.stream().map(each -> each.title).collect(joining(", ")),
        result ->
            shown.stream()
                .map(each -> number(pattern, result.median(each, figure) / unit))
                .map(text -> text.isEmpty() ? "-" : text)
                .collect(joining(", ")));
  }

  private static String wall(Result result, Contestant contestant) {
    return result.dropped.getOrDefault(
        contestant, number("%.2f", result.median(contestant, "wall")));
  }

  private String target(Result result) {
    DecimalFormat plain = new DecimalFormat("0.##", DecimalFormatSymbols.getInstance(Locale.ROOT));
    double target = result.workload.target;
    return plain.format(target) + (table.ratio(result) < target ? ", missed" : "");
  }
}
