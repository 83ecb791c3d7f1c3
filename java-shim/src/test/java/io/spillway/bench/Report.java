package io.spillway.bench;

import static io.spillway.bench.Contestant.SPILLWAY;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Results as text: a table for the terminal and a TSV file. */
final class Report {
  private static final String ROW = "%-19s%20s%20s%20s%20s%9s%8s%8s%8s  %s%n";

  private Report() {}

  static void printHeader() {
    System.out.println("Each cell: wall seconds, CPU seconds, peak resident MB.");
    System.out.println(
        "Ratios: a peer's wall time over Spillway's; CPU is Spillway's over the better peer's.");
    System.out.printf(
        ROW,
        "",
        "Floor",
        "Stock",
        "NativeTask",
        "Spillway",
        "x stock",
        "x best",
        "target",
        "CPU",
        "");
  }

  static void printRow(Result result) {
    List<Object> cells = new ArrayList<>();
    cells.add(result.workload.name);
    for (Contestant contestant : Contestant.values()) {
      cells.add(
          result.has(contestant)
              ? format(
                  "%6.2f %6.2f %4.0f",
                  result.median(contestant, "wall"),
                  result.median(contestant, "cpu"),
                  result.median(contestant, "rss"))
              : result.dropped.getOrDefault(contestant, "-"));
    }
    cells.add(number(result.stockOverOurs("wall")));
    cells.add(number(result.bestPeerOverOurs("wall")));
    cells.add(number(result.workload.target));
    cells.add(number(1 / result.bestPeerOverOurs("cpu")));
    cells.add(verdict(result));
    System.out.printf(ROW, cells.toArray());
  }

  private static String verdict(Result result) {
    if (Double.isNaN(result.ratio())) {
      return "";
    }
    return (result.ratio() >= result.workload.target ? "met" : "MISSED")
        + (result.workload.targetIsAgainstBestPeer && result.has(Contestant.NATIVETASK)
            ? ""
            : " against stock");
  }

  static void printSummary(String set, List<Result> results) {
    results.stream()
        .mapToDouble(result -> -Math.log(result.bestPeerOverOurs("cpu")))
        .filter(Double::isFinite)
        .average()
        .ifPresent(
            mean ->
                System.out.println(
                    format(
                        "CPU (%s): %.2f of the better peer's, as a geometric mean; target 0.50 or less",
                        set, Math.exp(mean))));
    Optional<Result> base = named(results, Workloads.GROWTH_BASE);
    Optional<Result> tenfold = named(results, Workloads.GROWTH_TENFOLD);
    if (base.isPresent() && tenfold.isPresent()) {
      System.out.println(
          format(
              "Growth: ten times the records take %.1f times the time (target 12 or less)"
                  + " and %.2f times the memory (target 1)",
              tenfold.get().median(SPILLWAY, "wall") / base.get().median(SPILLWAY, "wall"),
              tenfold.get().median(SPILLWAY, "rss") / base.get().median(SPILLWAY, "rss")));
    }
  }

  private static Optional<Result> named(List<Result> results, String name) {
    return results.stream()
        .filter(result -> result.workload.name.equals(name) && result.has(SPILLWAY))
        .findFirst();
  }

  static void writeTsv(Path file, List<Result> results) throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add(
        "workload\tcontestant\tstatus\twall_s\twall_min_s\twall_max_s\tcpu_s\tpeak_rss_mb"
            + "\toutput_bytes\tratio\ttarget");
    for (Result result : results) {
      for (Contestant contestant : Contestant.values()) {
        String start = result.workload.name + "\t" + contestant.id() + "\t";
        if (result.has(contestant)) {
          lines.add(start + "ok\t" + figures(result, contestant));
        } else if (result.dropped.containsKey(contestant)) {
          lines.add(start + result.dropped.get(contestant) + "\t\t\t\t\t\t\t\t");
        }
      }
    }
    Files.write(file, lines);
  }

  private static String figures(Result result, Contestant contestant) {
    double[] walls = result.sorted(contestant, "wall");
    return format(
        "%.3f\t%.3f\t%.3f\t%.2f\t%.0f\t%.0f\t%s",
        result.median(contestant, "wall"),
        walls[0],
        walls[walls.length - 1],
        result.median(contestant, "cpu"),
        result.median(contestant, "rss"),
        result.median(contestant, "bytes"),
        contestant == SPILLWAY && !Double.isNaN(result.ratio())
            ? number(result.ratio()) + "\t" + number(result.workload.target)
            : "\t");
  }

  private static String number(double value) {
    return Double.isFinite(value) ? format("%.2f", value) : "-";
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
