package io.spillway.bench;

import static io.spillway.bench.Contestant.FLOOR;
import static io.spillway.bench.Contestant.NATIVETASK;
import static io.spillway.bench.Contestant.STOCK;
import static io.spillway.bench.Report.format;

import io.spillway.bench.Runner.NoResult;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Runs the contestants in turn on one workload, and checks their outputs once. */
final class Race {
  static final long TIMEOUT_SECONDS = 3600;

  /** A run that takes longer counts as slow for {@code --slow-runs}. */
  static final int SLOW_SECONDS = 2;

  private final Options options;
  private final Kind kind;
  private final List<Contestant> entrants;
  private final Workload workload;
  private final Runner runner;
  private final Result result;
  private final Map<Contestant, String> digests = new EnumMap<>(Contestant.class);

  Race(Options options, Table table, Workload workload, Runner runner) {
    this.options = options;
    kind = table.kind;
    entrants = options.entrants(table, workload);
    this.workload = workload;
    this.runner = runner;
    result = new Result(workload);
  }

  Result run() throws IOException, InterruptedException {
    boolean checking = !options.has("no-check");
    if (checking) {
      checkApart();
    }
    for (int round = 0; round < options.runs; round++) {
      for (Contestant contestant : entrants) {
        if (result.dropped.containsKey(STOCK)) {
          return result;
        }
        if (takesPart(contestant, round)) {
          time(contestant, checking && round == 0 && isCheckedWhenTimed(contestant));
        }
      }
      if (checking && round == 0) {
        compareOutputs();
      }
    }
    return result;
  }

  /** The checked runs that give no figures. */
  private void checkApart() throws IOException, InterruptedException {
    for (Contestant contestant : entrants) {
      if (contestant.isBuild() && kind.isCheckedWhileRunning()) {
        runOnce(contestant, true);
      }
    }
    if (workload.runsPeers && !entrants.contains(STOCK)) {
      runOnce(STOCK, true);
    }
  }

  /** Hashing a reducer's input is a small part of stock's time, and a large part of Spillway's. */
  private boolean isCheckedWhenTimed(Contestant contestant) {
    return kind.isCheckedWhileRunning() ? contestant == STOCK : contestant != FLOOR;
  }

  private boolean takesPart(Contestant contestant, int round) {
    if (result.dropped.containsKey(contestant)) {
      return false;
    }
    if (contestant == FLOOR && kind == Kind.REDUCE) {
      // Its input is a second copy of the records, which is gone before the disk has to take it.
      return round == 0;
    }
    return round < options.slowRuns
        || contestant.isBuild()
        || result.median(contestant, "wall") < SLOW_SECONDS;
  }

  private void time(Contestant contestant, boolean check) throws IOException, InterruptedException {
    Properties figures = runOnce(contestant, check);
    if (figures != null) {
      result.add(contestant, figures);
      System.err.println(
          format(
              "%-26s%-11s%7.2f s wall%7.2f s CPU",
              workload.name,
              contestant.id(),
              Result.figure(figures, "wall"),
              Result.figure(figures, "cpu")));
    }
  }

  /** Returns null if the contestant is dropped. */
  private Properties runOnce(Contestant contestant, boolean check)
      throws IOException, InterruptedException {
    try {
      Properties figures = runner.run(contestant, check, timeoutSeconds(contestant));
      if (contestant.usesSpillway() && figures.get("native").equals("0") != workload.fallsBack) {
        throw new NoResult(workload.fallsBack ? "did not fall back" : "fell back");
      }
      if (check) {
        digests.put(contestant, figures.getProperty("digest"));
      }
      return figures;
    } catch (NoResult e) {
      drop(contestant, e.getMessage());
      return null;
    }
  }

  /** NativeTask is known to hang on some jobs, and is not waited for long. */
  private long timeoutSeconds(Contestant contestant) {
    return contestant == NATIVETASK && result.has(STOCK)
        ? 10 + (long) (2 * result.median(STOCK, "wall"))
        : TIMEOUT_SECONDS;
  }

  /** A workload too large to wait for stock is checked for its order and count alone. */
  private void compareOutputs() {
    digests.forEach((contestant, digest) -> {
      if (workload.runsPeers
          ? !digest.equals(digests.get(STOCK))
          : !digest.startsWith(options.scaled(workload.size) + ":")) {
        drop(contestant, "is wrong");
      }
    });
  }

  private void drop(Contestant contestant, String reason) {
    result.dropped.put(contestant, reason);
    System.err.printf(
        "%-26s%-11s%s; see %s%n", workload.name, contestant.id(), reason, runner.log(contestant));
  }
}
