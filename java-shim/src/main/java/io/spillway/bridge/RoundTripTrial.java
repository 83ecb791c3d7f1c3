package io.spillway.bridge;

import io.spillway.record.Batch;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Finds out whether a key is unchanged by being read over and over and then written. One whose
 * {@code readFields} appends to a list is not, and would show how many records were folded away.
 *
 * <p>The first few series reach the combiner unfolded, and the keys that it writes are compared
 * with theirs. So the trial calls none of the job's code.
 */
final class RoundTripTrial implements Batch.Viewer {
  /** More than one, since the old API takes turns between two key objects. */
  private static final int MATCHES_TO_PASS = 3;

  /** A sound key can miss too: a group is written under only one of the keys that it holds. */
  private static final int MISSES_TO_FAIL = 16;

  /** Hadoop reads ahead, so the group before the key's own may have yet to be written. */
  private static final int WRITES_TO_WATCH = 2;

  private final BytesWritable key = new BytesWritable();
  private int writesLeft;
  private int matches;
  private int misses;

  boolean hasPassed() {
    return matches >= MATCHES_TO_PASS;
  }

  boolean hasFoundFault() {
    return !hasPassed() && misses > matches;
  }

  /** Notes the key of a series that the combiner is about to get unfolded. */
  void offer(byte[] bytes, int start, int length) {
    if (writesLeft == 0 && misses < MISSES_TO_FAIL) {
      key.set(bytes, start, length);
      writesLeft = WRITES_TO_WATCH;
    }
  }

  /** Whether to show it the next record that the combiner writes. */
  boolean isWatching() {
    return writesLeft > 0;
  }

  @Override
  public void collected(int partition, byte[] bytes, int start, int keyEnd, int end) {
    if (WritableComparator.compareBytes(
            key.getBytes(), 0, key.getLength(), bytes, start, keyEnd - start)
        == 0) {
      matches++;
      writesLeft = 0;
    } else if (--writesLeft == 0) {
      misses++;
    }
  }
}
