package io.spillway.tools.compare;

import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import java.util.ArrayList;
import java.util.List;

/** What a verdict rests on, what may explain it, and what to try next. */
final class VerdictNotes {
  final List<String> lines = new ArrayList<>();

  VerdictNotes(
      Request request,
      Comparison result,
      Comparison stockRepeats,
      Comparison control,
      List<JobComparison> jobs) {
    if (result.output != null) {
      files(result);
    }
    if (result.received != null) {
      inputs(result, jobs.stream().anyMatch(JobComparison::combinesInexactly));
    } else if (request.inputs && jobs.stream().anyMatch(JobComparison::hasReducers)) {
      lines.add("The reducers' inputs were not recorded: is the site's shuffle plugin final?");
    }
    if (stockRepeats != null && stockRepeats.verdict != Verdict.IDENTICAL) {
      lines.add("Stock's own runs are " + stockRepeats.verdict + " from one to the next.");
    }
    if (control != null) {
      control(result, control);
    } else if (request.control && result.verdict != Verdict.IDENTICAL) {
      lines.add("There was no control run, since its files could not be compared either.");
    } else if (result.needsControl()
        && (result.verdict == Verdict.DIFFERENT || result.output.keysMoved)) {
      lines.add(
          "Add --control to run stock again with a smaller buffer. That shows whether the job"
              + " itself depends on the order of equal keys or on the number of spills.");
    }
  }

  private void files(Comparison result) {
    OutputDiff output = result.output;
    if (!result.filesDecide()) {
      lines.add(
          "The output files cannot be compared: "
              + output.incomparable
              + (result.restsOnInputs
                  ? ". The verdict rests on what the reducers received."
                  : output.unread ? "." : ". Taken together, they hold the same records."));
    }
    if (output.verdict == Verdict.REORDERED) {
      lines.add(
          output.keysMoved
              ? "The keys (in text, each line up to its first tab) are in another order too."
              : "Only records with equal keys changed places; Hadoop leaves their order open.");
    }
    if (output.movedBetweenFiles) {
      lines.add("The records are the same, but in other files, as with a sampled partitioner.");
    }
  }

  private void inputs(Comparison result, boolean inexactCombiner) {
    Verdict inputs = result.received.verdict;
    if (!result.restsOnInputs) {
      lines.add(Summary.ofInputs(result.received));
    }
    if (inputs == Verdict.DIFFERENT) {
      if (result.verdict != Verdict.DIFFERENT) {
        lines.add(
            "That did not reach the output files, on which the verdict rests. It matters if the"
                + " reducers write anywhere else.");
      }
      if (inexactCombiner) {
        lines.add(
            "The job's combiner may be the cause: what it passes on can depend on the order of"
                + " equal keys, and on how often Hadoop runs it.");
      }
    } else if (inputs == Verdict.REORDERED && result.restsOnInputs) {
      lines.add(
          "Within groups, the values came in another order or were folded at other times, as"
              + " Hadoop allows. If a reducer depends on that, its results differ unseen.");
    }
  }

  private void control(Comparison result, Comparison control) {
    lines.add(
        "Control: with a smaller buffer, "
            + (result.restsOnInputs
                ? "what stock's own reducers receive is "
                : "stock's own output is ")
            + control.verdict
            + (control.verdict.compareTo(result.verdict) >= 0
                ? " too. The job itself depends on the order of equal keys, on the number of"
                    + " spills or on chance."
                : ". That does not explain the difference: keep this job on stock, and report it."));
  }
}
