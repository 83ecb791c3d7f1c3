package io.spillway.tools.compare;

import io.spillway.tools.diff.InputDiff;
import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import java.util.Comparator;

/**
 * One run held against stock's first. The files decide where they can. Reducers' inputs may differ
 * in a sound job, as when its mappers add up what fits in memory, so they decide only otherwise.
 */
final class Comparison {
  private static final Comparator<Comparison> BY_DISTANCE =
      Comparator.<Comparison, Verdict>comparing(run -> run.verdict)
          .thenComparing(run -> run.received == null ? Verdict.IDENTICAL : run.received.verdict);

  final Verdict verdict;

  /** Null if the files were not looked at. */
  final OutputDiff output;

  /** Null if the reducers' inputs were not recorded. */
  final InputDiff received;

  final boolean restsOnInputs;

  /** At least one of the two is given. */
  Comparison(OutputDiff output, InputDiff received) {
    this.output = output;
    this.received = received;
    if (filesDecide()) {
      verdict = output.verdict;
    } else if (received == null) {
      // Nothing excuses bytes that differ. Otherwise, all is known but the records' order.
      verdict = output.unread ? Verdict.DIFFERENT : Verdict.REORDERED;
    } else {
      verdict = output == null ? received.verdict : received.verdict.or(output.verdict);
    }
    restsOnInputs = !filesDecide() && received != null;
  }

  boolean filesDecide() {
    return output != null && (output.incomparable == null || output.verdict == Verdict.DIFFERENT);
  }

  /** Whether a control run, judged in the same way, could say anything about the verdict. */
  boolean needsControl() {
    return filesDecide()
        ? verdict != Verdict.IDENTICAL
        : restsOnInputs && verdict == Verdict.DIFFERENT;
  }

  /** The earlier may be null. */
  static Comparison worse(Comparison earlier, Comparison later) {
    return earlier == null || BY_DISTANCE.compare(later, earlier) > 0 ? later : earlier;
  }
}
