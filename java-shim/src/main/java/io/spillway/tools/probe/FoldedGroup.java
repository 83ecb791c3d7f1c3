package io.spillway.tools.probe;

import io.spillway.fold.Fold;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparator;

/**
 * Finishes an exact fold over one group. Spillway folds at other times than stock combines, so the
 * reducers receive other partial results, and only the whole is the same.
 */
final class FoldedGroup {
  private final Fold fold;
  private long result;

  /** A combiner keeps any one of a group's keys, so one must stand for them all. */
  private long leastKeyHash = Long.MAX_VALUE;

  FoldedGroup(Fold fold) {
    this.fold = fold;
    result = fold.start;
  }

  void add(long keyHash, DataInputBuffer value) throws IOException {
    leastKeyHash = Math.min(leastKeyHash, keyHash);
    switch (fold.op) {
      case SUM:
        result += number(value.getData(), value.getPosition());
        break;
      case MIN:
        result = Math.min(result, number(value.getData(), value.getPosition()));
        break;
      case MAX:
        result = Math.max(result, number(value.getData(), value.getPosition()));
        break;
      default:
        // Which value a keep-one combiner keeps depends on the order of equal keys.
    }
  }

  private long number(byte[] bytes, int start) throws IOException {
    switch (fold.type) {
      case INT:
        return WritableComparator.readInt(bytes, start);
      case LONG:
        return WritableComparator.readLong(bytes, start);
      default:
        return WritableComparator.readVLong(bytes, start);
    }
  }

  /** Ends the group. */
  long takeHash() {
    // Stock's sum wraps where Spillway's starts another record; in the value's width they agree.
    long hash = Receipt.chain(leastKeyHash, fold.isNarrow() ? (int) result : result);
    result = fold.start;
    leastKeyHash = Long.MAX_VALUE;
    return hash;
  }
}
