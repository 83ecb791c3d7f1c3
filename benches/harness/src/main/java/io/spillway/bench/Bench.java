package io.spillway.bench;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.cli.ParseException;
import org.apache.commons.io.FilenameUtils;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/** {@code scripts/bench}: times the chosen workloads, and reports each set as a table. */
public final class Bench {
  private final Options options;
  private final List<Path> text;
  private boolean failed;

  private Bench(Options options, List<Path> text) {
    this.options = options;
    this.text = text;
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
    List<Table> tables = options.has("jobs") ? singletonList(Workloads.onYarn()) : Workloads.all();
    if (options.has("list")) {
      tables.forEach(Bench::list);
      return true;
    }
    List<Table> chosen = choose(tables, options.workloads());
    Bench bench = new Bench(options, text(options, chosen));
    Files.createDirectories(options.out.resolve("logs"));
    for (Table table : chosen) {
      bench.runTable(table);
    }
    return !bench.failed;
  }

  private static void list(Table table) {
    System.out.println(table.name + ": " + table.kind.title);
    for (Workload row : table.rows) {
      System.out.printf("  %-26s%-58s%8s%n", row.name, row.title, row.describe(row.size));
    }
  }

  /** With no name, the first table is chosen. */
  private static List<Table> choose(List<Table> tables, List<String> names) throws ParseException {
    Set<Workload> chosen = new HashSet<>();
    for (String name : names.isEmpty() ? singletonList(tables.get(0).name) : names) {
      boolean found = false;
      for (Table table : tables) {
        boolean whole = name.equals("all") || name.equals(table.name);
        List<Workload> rows =
            table.only(row -> whole || FilenameUtils.wildcardMatch(row.name, name)).rows;
        chosen.addAll(rows);
        found |= !rows.isEmpty();
      }
      if (!found) {
        throw new ParseException("No workload '" + name + "': see --list");
      }
    }
    return tables.stream()
        .map(table -> table.only(chosen::contains))
        .filter(table -> !table.rows.isEmpty())
        .collect(toList());
  }

  /** The files for word count. Says which they are, since the figures depend on it. */
  private static List<Path> text(Options options, List<Table> tables) throws IOException {
    long bytes =
        tables.stream()
            .flatMap(table -> table.rows.stream())
            .filter(Workload::readsText)
            .mapToLong(row -> options.scaled(row.size))
            .max()
            .orElse(0);
    if (bytes == 0) {
      return options.text;
    }
    if (options.text.isEmpty()) {
      System.err.println("Word count reads generated text; give real text with --text.");
      return singletonList(MarkupText.inFolder(Options.SCRATCH, bytes));
    }
    boolean repeated =
        options.text.stream().mapToLong(file -> file.toFile().length()).sum() < bytes;
    System.err.println(
        "Word count reads "
            + options.text
            + (repeated ? ", repeated to " + bytes + " bytes." : "."));
    return options.text;
  }

  private void runTable(Table table) throws IOException, InterruptedException, ParseException {
    if (options.has("command")) {
      printCommands(table);
      return;
    }
    Report report = new Report(options, table);
    try (YarnJobs yarn = table.kind == Kind.YARN_JOB ? new YarnJobs(options, text) : null) {
      for (Workload workload : table.rows) {
        try (Runner runner =
            yarn != null
                ? yarn.runner(workload)
                : new TaskLauncher(options, table.kind, workload, text)) {
          Result result = new Race(options, table, workload, runner).run();
          failed |= result.dropped.containsKey(Contestant.SPILLWAY);
          report.add(result);
        }
      }
    }
    report.print();
  }

  /** The launchers stay open, so that a reduce task's input is there when its command is run. */
  private void printCommands(Table table) throws IOException, InterruptedException, ParseException {
    if (table.kind == Kind.YARN_JOB || table.rows.get(0).overHttp) {
      throw new ParseException("--command cannot start the servers that " + table.name + " needs");
    }
    for (Workload workload : table.rows) {
      TaskLauncher launcher = new TaskLauncher(options, table.kind, workload, text);
      for (Contestant contestant : options.entrants(table, workload)) {
        System.out.println(launcher.shellCommand(contestant));
      }
    }
  }
}
