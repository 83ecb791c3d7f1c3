package io.spillway.tools.compare;

import io.spillway.tools.diff.InputDiff;
import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import java.util.ArrayList;
import java.util.List;

/** All that a comparison found. Its fields are the JSON report. */
final class Report {
  final List<String> command;
  final Verdict verdict;
  final boolean restsOnInputs;

  /** Whether map tasks ran natively or, if only the reduce side was tried, reduce tasks. */
  final boolean ranNatively;

  final int repeats;

  /** Spillway's files and reducers' inputs against stock's, in the worst of the repeats. */
  final OutputDiff output;

  final InputDiff received;

  /** Stock's later runs against its first; null without repeats. */
  final Comparison stockRepeats;

  /** The control run against stock's first; null if there was none. */
  final Comparison control;

  final List<String> notes = new ArrayList<>();
  final List<JobComparison> jobs = new ArrayList<>();
  final List<Run> runs = new ArrayList<>();

  Report(
      List<String> command,
      Request request,
      List<Run> stock,
      List<Run> spillway,
      Comparison result,
      Comparison stockRepeats,
      Comparison control) {
    this.command = command;
    this.stockRepeats = stockRepeats;
    this.control = control;
    verdict = result.verdict;
    restsOnInputs = result.restsOnInputs;
    output = result.output;
    received = result.received;
    repeats = stock.size();
    runs.addAll(stock);
    runs.addAll(spillway);
    int common = runs.stream().mapToInt(run -> run.jobs.size()).min().orElse(0);
    for (int i = 0; i < common; i++) {
      jobs.add(new JobComparison(i, stock, spillway, request));
    }
    Side decisive = request.map ? Side.MAP : Side.REDUCE;
    ranNatively = spillway.stream().allMatch(run -> run.hasNativeTask(decisive));

    notes.addAll(new VerdictNotes(request, result, stockRepeats, control, jobs).lines);
    if (runs.stream().anyMatch(run -> run.jobs.size() != common)) {
      notes.add("The runs started different numbers of jobs; the first " + common + " are shown.");
    }
    if (stock.get(0).hasNativeTask(Side.MAP) || stock.get(0).hasNativeTask(Side.REDUCE)) {
      notes.add("Spillway ran in the stock run too: the site has made its settings final.");
    }
    if (!ranNatively) {
      boolean reducers = spillway.get(0).hasNativeTask(Side.REDUCE);
      notes.add(
          "No "
              + decisive.noun
              + " task ran natively, so this comparison says nothing about Spillway"
              + (reducers ? "'s map side." : "."));
    }
    spillway.stream()
        .flatMap(run -> run.fallbackReasons.stream())
        .distinct()
        .forEach(reason -> notes.add("Tasks fell back to the " + reason));
  }
}
