package io.spillway.bench;

import static io.spillway.bench.Contestant.FLOOR;
import static io.spillway.bench.Contestant.NATIVETASK;
import static io.spillway.bench.Contestant.SPILLWAY;
import static io.spillway.bench.Contestant.STOCK;
import static java.util.stream.Collectors.toList;

import io.spillway.bench.TaskLauncher.NoResult;
import io.spillway.tools.SampleText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.cli.ParseException;
import org.apache.commons.io.FilenameUtils;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/** {@code scripts/bench}: runs the contestants in turn on each workload and reports medians. */
public final class Bench {
  private static final long TIMEOUT_SECONDS = 3600;

  private final Options options;
  private final TaskLauncher launcher;
  private boolean failed;

  private Bench(Options options, List<Path> text) {
    this.options = options;
    launcher = new TaskLauncher(options, text);
  }

  public static void main(String[] args) throws InterruptedException {
    Logger.getRootLogger().setLevel(Level.ERROR);
    try {
      System.exit(run(new Options(args)) ? 0 : 1);
    } catch (ParseException e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(2);
    } catch (IOException e) {
      System.err.println("bench: " + e);
      System.exit(1);
    }
  }

  private static boolean run(Options options)
      throws IOException, InterruptedException, ParseException {
    if (options.has("help")) {
      Options.printHelp();
      return true;
    }
    if (options.has("list")) {
      Workloads.bySet().forEach(Bench::list);
      return true;
    }
    if (options.has("jobs")) {
      JobBench.run(options);
      return true;
    }
    Map<String, List<Workload>> sets = choose(options.workloads());
    long textBytes =
        sets.values().stream()
            .flatMap(List::stream)
            .filter(Workload::readsText)
            .mapToLong(workload -> options.scaled(workload.size))
            .max()
            .orElse(0);
    Bench bench = new Bench(options, textBytes == 0 ? options.text : text(options, textBytes));
    for (Map.Entry<String, List<Workload>> set : sets.entrySet()) {
      if (options.has("command")) {
        bench.printCommands(set.getValue());
      } else {
        bench.runSet(set.getKey(), set.getValue());
      }
    }
    return !bench.failed;
  }

  private static void list(String set, List<Workload> workloads) {
    System.out.println(set);
    for (Workload each : workloads) {
      System.out.printf(
          "  %-20s%-42s%,12d %s%n",
          each.name, each.title, each.size, each.readsText() ? "bytes" : "records");
    }
  }

  private static Map<String, List<Workload>> choose(List<String> names) throws ParseException {
    Map<String, List<Workload>> sets = Workloads.bySet();
    List<Workload> chosen = new ArrayList<>();
    for (String name : names.isEmpty() ? Collections.singletonList("table") : names) {
      int before = chosen.size();
      sets.forEach(
          (set, workloads) ->
              workloads.stream()
                  .filter(
                      each ->
                          name.equals("all")
                              || name.equals(set)
                              || FilenameUtils.wildcardMatch(each.name, name))
                  .forEach(chosen::add));
      if (chosen.size() == before) {
        throw new ParseException("No workload '" + name + "': see --list");
      }
    }
    sets.replaceAll((set, all) -> all.stream().filter(chosen::contains).collect(toList()));
    sets.values().removeIf(List::isEmpty);
    return sets;
  }

  /** The files for word count. Says which they are, since the figures depend on it. */
  static List<Path> text(Options options, long bytes) throws IOException {
    if (options.text.isEmpty()) {
      System.err.println("Word count reads generated Zipf text; give real text with --text.");
      Path text = Files.createDirectories(Options.SCRATCH).resolve("sample.txt");
      if (!Files.exists(text) || Files.size(text) < bytes) {
        Files.deleteIfExists(text);
        SampleText.write(text, bytes);
      }
      return Collections.singletonList(text);
    }
    boolean repeated =
        options.text.stream().mapToLong(file -> file.toFile().length()).sum() < bytes;
    System.err.println(
        "Word count reads "
            + options.text
            + (repeated ? ", repeated to " + bytes + " bytes." : "."));
    return options.text;
  }

  private void printCommands(List<Workload> workloads) throws IOException {
    for (Workload workload : workloads) {
      for (Contestant contestant : options.contestants) {
        System.out.println(launcher.shellCommand(workload, contestant));
      }
    }
  }

  private void runSet(String set, List<Workload> workloads)
      throws IOException, InterruptedException {
    boolean generated = options.text.isEmpty() && workloads.stream().anyMatch(Workload::readsText);
    String conditions =
        Machine.describe()
            + "; medians of "
            + options.runs
            + (options.scale == 1 ? "" : "; scale " + options.scale)
            + (generated ? "; generated text" : "")
            + (options.settings.isEmpty() ? "" : "; " + options.settings);
    System.out.println(conditions);
    Report.printHeader();
    Path out = Files.createDirectories(options.out);
    List<Result> results = new ArrayList<>();
    for (Workload workload : workloads) {
      Result result = measure(workload);
      results.add(result);
      Report.printRow(result);
      // After every row, so that an interrupted run keeps what it has.
      Report.writeTsv(out.resolve(set + ".tsv"), results);
      Chart.write(out.resolve(set + ".svg"), conditions, results);
    }
    Report.printSummary(set, results);
    System.out.println("Wrote " + out.resolve(set) + ".tsv and .svg");
  }

  private Result measure(Workload workload) throws IOException, InterruptedException {
    Result result = new Result(workload);
    boolean checking = !options.has("no-check");
    String stockDigest = null;
    for (int run = 0; run < options.runs; run++) {
      for (Contestant contestant : Contestant.values()) {
        boolean timed = options.contestants.contains(contestant);
        boolean check = checking && run == 0 && contestant != FLOOR;
        if (!(timed || (check && contestant == STOCK))
            || (contestant.isPeer() && !workload.runsPeers)
            || result.dropped.containsKey(contestant)) {
          continue;
        }
        try {
          Properties figures =
              launcher.run(workload, contestant, check, timeout(result, contestant));
          if (check && contestant == STOCK) {
            stockDigest = figures.getProperty("digest");
          } else if (check) {
            checkOutput(workload, figures.getProperty("digest"), stockDigest);
          }
          if (contestant == SPILLWAY && figures.get("native").equals("0") != workload.fallsBack) {
            throw new NoResult(workload.fallsBack ? "did not fall back" : "fell back");
          }
          if (timed) {
            result.add(contestant, figures);
          }
        } catch (NoResult e) {
          drop(result, contestant, e.getMessage());
          if (contestant == STOCK) {
            return result;
          }
        }
      }
    }
    return result;
  }

  /** NativeTask is known to hang on some jobs, and is not waited for long. */
  private static long timeout(Result result, Contestant contestant) {
    return contestant == NATIVETASK && result.has(STOCK)
        ? 10 + (long) (4 * result.median(STOCK, "wall"))
        : TIMEOUT_SECONDS;
  }

  /** A workload too large to wait for stock is checked for its order and count alone. */
  private void checkOutput(Workload workload, String digest, String stockDigest) throws NoResult {
    if (workload.runsPeers
        ? !digest.equals(stockDigest)
        : !digest.startsWith(options.scaled(workload.size) + ":")) {
      throw new NoResult("is wrong");
    }
  }

  private void drop(Result result, Contestant contestant, String reason) {
    result.dropped.put(contestant, reason);
    if (contestant != NATIVETASK) {
      System.err.printf(
          "%s: %s %s; see %s%n",
          result.workload.name,
          contestant.title,
          reason,
          launcher.log(result.workload, contestant));
    }
    failed |= contestant == SPILLWAY;
  }
}
