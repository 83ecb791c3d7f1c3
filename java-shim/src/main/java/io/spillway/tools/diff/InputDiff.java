package io.spillway.tools.diff;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.probe.Receipt;
import org.apache.hadoop.conf.Configuration;

/** Compares what the reducers of two runs received, one pair of receipts at a time. */
public final class InputDiff {
  public Verdict verdict = Verdict.IDENTICAL;
  public int reducers;
  public long groups;

  /** When different: where the first reducer with a difference has it. */
  public Difference first;

  /** Takes the receipts of one reducer, which {@code place} names. */
  public void add(String place, Receipt expected, Receipt actual, Configuration conf) {
    reducers++;
    groups += expected.groups;
    if (expected.groups != actual.groups || expected.groupsHash != actual.groupsHash) {
      differ(locate(place, expected, actual, conf));
    } else if (expected.recordsHash != actual.recordsHash) {
      verdict = verdict.or(Verdict.REORDERED);
    }
  }

  /** For runs that differ in their number of jobs or reducers. */
  public void requireEqual(String what, int expected, int actual) {
    if (expected != actual) {
      differ(new Difference(what, 0, String.valueOf(expected), String.valueOf(actual)));
    }
  }

  private void differ(Difference difference) {
    verdict = Verdict.DIFFERENT;
    if (first == null) {
      first = difference;
    }
  }

  private static Difference locate(
      String place, Receipt expected, Receipt actual, Configuration conf) {
    long stride = Math.max(expected.stride(), actual.stride());
    long from = 0;
    while (agreeBefore(from + stride, expected, actual)) {
      from += stride;
    }
    // One group more, since a side that ends at a mark has none to show that it agreed so far.
    long last = Math.min(expected.groups, actual.groups) == from + stride ? stride + 1 : stride;
    long to = Math.min(from + last, Math.max(expected.groups, actual.groups));
    String groups =
        to == from + 1
            ? Texts.format("group %,d", to)
            : Texts.format("among groups %,d to %,d", from + 1, to);
    return new Difference(
        place + ", " + groups, 0, describe(expected, from, conf), describe(actual, from, conf));
  }

  private static boolean agreeBefore(long group, Receipt expected, Receipt actual) {
    Receipt.Mark left = expected.markAt(group);
    Receipt.Mark right = actual.markAt(group);
    return left != null && right != null && left.before == right.before;
  }

  private static String describe(Receipt receipt, long group, Configuration conf) {
    Receipt.Mark mark = receipt.markAt(group);
    if (mark == null) {
      return null;
    }
    return Texts.format(
        "from the key %s; in all, %s in %s",
        Writables.text(receipt.keyClass, mark.key, mark.key.length, conf),
        Texts.count(receipt.records, "record"),
        Texts.count(receipt.groups, "group"));
  }
}
