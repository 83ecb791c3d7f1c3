package io.spillway.bench;

import static io.spillway.bench.Contestant.SPILLWAY;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** One table's results as Markdown, as tab-separated values and as a chart. */
final class Report {
  /** The figures of the TSV file, each with its heading there. */
  private static final String[][] FIGURES = {
    {"wall", "wall_s"},
    {"cpu", "cpu_s"},
    {"rss", "peak_rss_mb"},
    {"shuffled", "output_bytes"},
    {"written", "written_bytes"},
    {"map_wall", "map_phase_s"},
    {"map_cpu", "map_cpu_s"},
    {"reduce_wall", "reduce_phase_s"},
    {"reduce_cpu", "reduce_cpu_s"},
  };

  private final Options options;
  private final Table table;
  private final String conditions;
  private final List<Result> results = new ArrayList<>();

  Report(Options options, Table table) {
    this.options = options;
    this.table = table;
    boolean generated = options.text.isEmpty() && table.rows.stream().anyMatch(Workload::readsText);
    conditions =
        Machine.describe()
            + (options.plugins.hasLibhadoop() ? " with libhadoop" : "")
            + "; "
            + runs(options.runs)
            + (options.slowRuns < options.runs
                ? ", but " + runs(options.slowRuns) + " of peers that take over 2 s"
                : "")
            + (options.scale == 1 ? "" : "; scale " + options.scale)
            + (generated ? "; generated text" : "")
            + (options.settings.isEmpty() ? "" : "; " + options.settings);
  }

  private static String runs(int count) {
    return count == 1 ? "single runs" : "medians of " + count;
  }

  /** Writes the files anew, so that an interrupted run keeps what it has. */
  void add(Result result) throws IOException {
    results.add(result);
    Files.write(file("md"), markdown());
    Files.write(file("tsv"), tabSeparated());
    Chart.write(file("svg"), table.kind, conditions, results);
  }

  void print() {
    System.out.println();
    markdown().forEach(System.out::println);
    System.out.println("\nWrote " + file("md") + ", .tsv and .svg");
  }

  private Path file(String extension) {
    return options.out.resolve(table.name + "." + extension);
  }

  private List<String> markdown() {
    List<StringBuilder> rows = new ArrayList<>();
    for (int row = 0; row < 2 + results.size(); row++) {
      rows.add(new StringBuilder("|"));
    }
    Map<String, Function<Result, String>> columns = new Columns(options, table, results).all;
    columns.forEach((heading, cell) -> addColumn(rows, heading, cell));
    List<String> lines = new ArrayList<>();
    lines.add("Seconds for " + table.kind.title + ". " + conditions + ".");
    lines.add("");
    rows.forEach(row -> lines.add(row.toString()));
    summarizeCpu(lines);
    summarizeGrowth(lines);
    return lines;
  }

  /** Cells are padded, so that the table also reads well in a terminal. */
  private void addColumn(List<StringBuilder> rows, String heading, Function<Result, String> cell) {
    boolean first = rows.get(0).length() == 1;
    List<String> cells = new ArrayList<>(Arrays.asList(heading, first ? "---" : "--:"));
    results.stream().map(cell).forEach(cells::add);
    int width = cells.stream().mapToInt(String::length).max().orElse(0);
    for (int row = 0; row < rows.size(); row++) {
      rows.get(row).append(format(" %" + (first ? -width : width) + "s |", cells.get(row)));
    }
  }

  private void summarizeCpu(List<String> lines) {
    results.stream()
        .mapToDouble(result -> -Math.log(result.bestPeerOverOurs("cpu")))
        .filter(Double::isFinite)
        .average()
        .ifPresent(mean ->
            lines.add(
                format(
                    "%nSpillway takes %.2f of %s CPU time, as a geometric mean.",
                    Math.exp(mean),
                    results.stream().anyMatch(result -> result.has(Contestant.NATIVETASK))
                        ? "the better peer's"
                        : "stock's")));
  }

  private void summarizeGrowth(List<String> lines) {
    for (Result large : results) {
      for (Result base : results) {
        if (base.workload == large.workload.tenthOfIt
            && base.has(SPILLWAY)
            && large.has(SPILLWAY)) {
          lines.add(
              format(
                  "%n`%s` takes %.1f times the time of `%s` (the target is at most 12) and %.2f"
                      + " times the memory.",
                  large.workload.name,
                  large.median(SPILLWAY, "wall") / base.median(SPILLWAY, "wall"),
                  base.workload.name,
                  large.median(SPILLWAY, "rss") / base.median(SPILLWAY, "rss")));
        }
      }
    }
  }

  private List<String> tabSeparated() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "workload\tcontestant\tstatus\t"
            + Arrays.stream(FIGURES).map(figure -> figure[1]).collect(joining("\t"))
            + "\twall_min_s\twall_max_s\tratio\ttarget");
    for (Result result : results) {
      for (Contestant contestant : Contestant.values()) {
        if (result.took(contestant)) {
          lines.add(String.join("\t", fields(result, contestant)));
        }
      }
    }
    return lines;
  }

  private List<String> fields(Result result, Contestant contestant) {
    List<String> fields = new ArrayList<>();
    fields.add(result.workload.name);
    fields.add(contestant.id());
    fields.add(result.dropped.getOrDefault(contestant, "ok"));
    for (String[] figure : FIGURES) {
      fields.add(
          number(figure[1].endsWith("_s") ? "%.3f" : "%.0f", result.median(contestant, figure[0])));
    }
    double[] walls = result.sorted(contestant, "wall");
    fields.add(number("%.3f", walls[0]));
    fields.add(number("%.3f", walls[walls.length - 1]));
    fields.add(contestant == SPILLWAY ? number("%.2f", table.ratio(result)) : "");
    fields.add(contestant == SPILLWAY ? number("%.2f", result.workload.target) : "");
    return fields;
  }

  /** Empty for a figure that was not measured. */
  static String number(String pattern, double value) {
    return Double.isFinite(value) ? format(pattern, value) : "";
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
