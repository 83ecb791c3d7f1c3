package io.spillway.bench;

import static java.util.stream.Collectors.toList;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.HelpFormatter;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.ParseException;

/** The command line of {@code scripts/bench}. */
final class Options {
  private static final org.apache.commons.cli.Options SYNTAX =
      new org.apache.commons.cli.Options()
          .addOption(
              "c", "contestants", true, "some of floor,tuned,stock,nativetask,mapside,spillway")
          .addOption("r", "runs", true, "runs of each contestant (3)")
          .addOption(
              null,
              "slow-runs",
              true,
              "fewer runs for a peer or floor that takes over " + Race.SLOW_SECONDS + " s")
          .addOption("s", "scale", true, "multiplies the size of each workload (1)")
          .addOption(
              Option.builder("D")
                  .numberOfArgs(2)
                  .valueSeparator()
                  .argName("name=value")
                  .desc("a job setting")
                  .build())
          .addOption(null, "jvm", true, "a flag for each task's JVM; may be repeated")
          .addOption(
              null,
              "text",
              true,
              "a file for word count; may be repeated (or set SPILLWAY_BENCH_TEXT, with colons between files)")
          .addOption(
              null,
              "nativetask",
              true,
              "a folder that has NativeTask's jar and library somewhere inside (or set SPILLWAY_BENCH_NATIVETASK)")
          .addOption(
              null,
              "libhadoop",
              true,
              "a folder that has libhadoop.so somewhere inside, for every contestant to load")
          .addOption(
              null, "jar", true, "another build of Spillway, to time beside dist/spillway.jar")
          .addOption(null, "out", true, "the folder for results (target/bench)")
          .addOption(null, "no-build", false, "use dist/spillway.jar as it is")
          .addOption(null, "no-check", false, "do not compare outputs with stock's")
          .addOption(null, "log", false, "show each task's log")
          .addOption(null, "command", false, "print each task's command and run nothing")
          .addOption(
              null,
              "jobs",
              false,
              "time whole jobs (wordcount, terasort) on a YARN cluster on loopback")
          .addOption("l", "list", false, "list the workloads")
          .addOption("h", "help", false, "show this");

  /** The checkout, which {@code scripts/bench} passes on. */
  static final Path ROOT = Paths.get(System.getProperty("spillway.root", ""));

  static final Path SCRATCH = ROOT.resolve("target/bench");

  private final CommandLine line;
  final int runs;
  final int slowRuns;
  final Plugins plugins;
  final double scale;
  final Path out;
  final List<Path> text = new ArrayList<>();
  final Set<Contestant> contestants = EnumSet.allOf(Contestant.class);
  final Map<String, String> settings = new LinkedHashMap<>();

  Options(String[] args) throws ParseException, IOException {
    line = new DefaultParser().parse(SYNTAX, args);
    runs = (int) Math.ceil(positive("runs", "3"));
    slowRuns = (int) Math.ceil(positive("slow-runs", Integer.toString(runs)));
    scale = positive("scale", "1");
    out = Paths.get(line.getOptionValue("out", SCRATCH.toString()));
    line.getOptionProperties("D").forEach((name, value) -> settings.put("" + name, "" + value));
    for (String name : valuesOr("text", "SPILLWAY_BENCH_TEXT")) {
      Path file = Paths.get(name).toAbsolutePath();
      if (!Files.isRegularFile(file) || Files.size(file) == 0) {
        throw new ParseException("No text in " + file);
      }
      text.add(file);
    }
    List<String> folder = valuesOr("nativetask", "SPILLWAY_BENCH_NATIVETASK");
    plugins =
        new Plugins(
            folder.isEmpty() ? null : folder.get(0),
            line.getOptionValue("libhadoop"),
            line.getOptionValue("jar"));
    chooseContestants();
  }

  private void chooseContestants() throws ParseException {
    if (!has("contestants")) {
      contestants.removeIf(
          each -> !plugins.canRun(each) || (each == Contestant.MAPSIDE && has("jobs")));
      return;
    }
    contestants.clear();
    for (String name : line.getOptionValue("contestants").split(",", -1)) {
      try {
        contestants.add(Contestant.valueOf(name.trim().toUpperCase(Locale.ROOT)));
      } catch (IllegalArgumentException e) {
        throw new ParseException(
            "No contestant '"
                + name
                + "': choose from floor, tuned, stock, nativetask, mapside and spillway");
      }
    }
    if (has("jar")) {
      contestants.add(Contestant.OTHER);
    }
    if (!contestants.stream().allMatch(plugins::canRun)) {
      throw new ParseException("NativeTask needs --nativetask FOLDER, and other needs --jar FILE");
    }
  }

  /** The chosen contestants that have a part in this workload. */
  List<Contestant> entrants(Table table, Workload workload) {
    Kind kind = table.kind;
    boolean withNativeTask = table.goal == Table.Goal.BETTER_PEER || has("contestants");
    return contestants.stream()
        .filter(kind::admits)
        .filter(each -> withNativeTask || each != Contestant.NATIVETASK)
        .filter(each -> workload.runsPeers || !each.isPeer())
        .filter(each -> kind != Kind.REDUCE || !each.isBuild() || plugins.shuffles(each))
        .collect(toList());
  }

  Path log(Workload workload, Contestant contestant) {
    return out.resolve("logs/" + workload.name + "-" + contestant.id() + ".log");
  }

  boolean has(String option) {
    return line.hasOption(option);
  }

  List<String> values(String option) {
    return has(option) ? Arrays.asList(line.getOptionValues(option)) : new ArrayList<>();
  }

  List<String> workloads() {
    return line.getArgList();
  }

  long scaled(long size) {
    return Math.max(1, Math.round((double) size * scale));
  }

  static void printHelp() {
    new HelpFormatter()
        .printHelp(
            100,
            "scripts/bench [OPTION...] [WORKLOAD...]",
            "Times tasks and jobs under each contestant. A WORKLOAD is a name from --list, a pattern"
                + " such as 'terasort*', or a set: table (the default), untuned, costs, reduce, http, reduce-untuned, local, all.",
            SYNTAX,
            "");
  }

  private List<String> valuesOr(String option, String variable) {
    String fromEnvironment = System.getenv().getOrDefault(variable, "");
    return has(option) || fromEnvironment.isEmpty()
        ? values(option)
        : Arrays.asList(fromEnvironment.split(File.pathSeparator));
  }

  private double positive(String option, String otherwise) throws ParseException {
    String value = line.getOptionValue(option, otherwise).trim();
    if (!value.matches("\\d*\\.?\\d+") || Double.parseDouble(value) == 0) {
      throw new ParseException("--" + option + " must be a positive number, not '" + value + "'");
    }
    return Double.parseDouble(value);
  }
}
