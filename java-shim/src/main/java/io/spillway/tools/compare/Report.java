package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.diff.Difference;
import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** All that a comparison found. Its fields are the JSON report. */
final class Report {
  final List<String> command;
  Verdict verdict;
  boolean ranNatively;
  int repeats;

  /** Spillway's output against stock's: the worst of the repeats. */
  OutputDiff output;

  /** Stock's later runs against its first; null without repeats. */
  OutputDiff stockRepeats;

  /** The control run against stock's first; null if there was none. */
  OutputDiff control;

  final List<String> notes = new ArrayList<>();
  final List<JobComparison> jobs = new ArrayList<>();
  final List<Run> runs = new ArrayList<>();

  Report(List<String> command) {
    this.command = command;
  }

  void conclude(List<Run> stock, List<Run> spillway, Predicate<String> isCompared) {
    verdict = output.verdict;
    repeats = stock.size();
    runs.addAll(stock);
    runs.addAll(spillway);
    int common = runs.stream().mapToInt(run -> run.jobs.size()).min().orElse(0);
    for (int i = 0; i < common; i++) {
      jobs.add(new JobComparison(i, stock, spillway, isCompared));
    }
    ranNatively = spillway.stream().allMatch(Report::hasNativeTask);

    explainVerdict();
    if (runs.stream().anyMatch(run -> run.jobs.size() != common)) {
      notes.add("The runs started different numbers of jobs; the first " + common + " are shown.");
    }
    if (stock.stream().anyMatch(Report::hasNativeTask)) {
      notes.add("Spillway ran in the stock run too: the site has made its settings final.");
    }
    if (!ranNatively) {
      notes.add("No map task ran natively, so this comparison says nothing about Spillway.");
    }
    spillway.stream()
        .flatMap(run -> run.fallbackReasons.stream())
        .distinct()
        .forEach(reason -> notes.add("Tasks fell back to stock: " + reason));
  }

  private static boolean hasNativeTask(Run run) {
    return run.jobs.stream().anyMatch(job -> job.nativeTasks() > 0);
  }

  private void explainVerdict() {
    if (verdict == Verdict.REORDERED) {
      notes.add(
          output.keysMoved
              ? "The keys (in text, each line up to its first tab) are in another order too."
              : "Only records with equal keys changed places; Hadoop leaves their order open.");
    }
    if (output.movedBetweenFiles) {
      notes.add("The records are the same, but in other files, as with a sampled partitioner.");
    }
    if (stockRepeats != null && stockRepeats.verdict != Verdict.IDENTICAL) {
      notes.add("Stock's own runs are " + stockRepeats.verdict + " from one to the next.");
    }
    if (control != null) {
      notes.add(
          "Control: with a smaller buffer, stock's own output is "
              + control.verdict
              + (control.verdict.compareTo(verdict) >= 0
                  ? " too. The job itself depends on the order of equal keys, on the number of"
                      + " spills or on chance."
                  : ". That does not explain the difference: keep this job on stock, and report it."));
    } else if (verdict == Verdict.DIFFERENT || output.keysMoved) {
      notes.add(
          "Add --control to run stock again with a smaller buffer. That shows whether the job"
              + " itself depends on the order of equal keys or on the number of spills.");
    }
  }

  String headline() {
    return Texts.format(
        "The outputs are %s (%,d %s, %,d bytes).",
        verdict, output.files, output.files == 1 ? "file" : "files", output.bytes);
  }

  /** A title, then what stock and Spillway hold, for each difference worth showing. */
  List<String[]> differences() {
    List<String[]> shown = new ArrayList<>();
    if (output.first != null) {
      shown.add(describe("First difference", output.first));
    }
    if (output.unmatched != null && output.unmatched.record != output.first.record) {
      shown.add(describe("A record with no match on the other side", output.unmatched));
    }
    return shown;
  }

  private static String[] describe(String title, Difference difference) {
    String record = difference.record == 0 ? "" : Texts.format(", record %,d", difference.record);
    return new String[] {
      title + ": " + difference.file + record,
      difference.expected == null ? "(nothing)" : difference.expected,
      difference.actual == null ? "(nothing)" : difference.actual
    };
  }

  String method() {
    return (repeats == 1 ? "One run each" : "Medians of " + repeats + " runs each")
        + (runs.get(0).jobs.get(0).local ? ", on the local runner." : ", on YARN.")
        + " Map time and CPU are summed over the map tasks.";
  }
}
