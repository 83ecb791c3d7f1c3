package io.spillway.order;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;

/**
 * Applies the job's comparator to batches of keys. A comparator that is no total order changes the
 * result's order, never its contents or its cost.
 */
public final class JavaOrder extends KeyWork {
  private final RawComparator<?> comparator;
  private final KeyBatch batch = new KeyBatch();
  private final KeySlots batchSlots;
  private int[] spare = {};

  /** A merge whose arrays the next one can use. */
  volatile JavaMerge ended;

  public JavaOrder(RawComparator<?> comparator) {
    this.comparator = comparator;
    batchSlots = KeySlots.of(comparator);
  }

  @Override
  KeyBatch keyBatch(int size, int count) {
    return batch.reserve(size, count);
  }

  int compareNeighbours() throws IOException {
    reserveResults(batch.count);
    batchSlots.reserve(2);
    batchSlots.load(0, batch, 0);
    for (int i = 1; i < batch.count; i++) {
      batchSlots.load(i & 1, batch, i);
      results[i - 1] = batchSlots.compare(~i & 1, i & 1);
    }
    return batch.count - 1;
  }

  /** A merge sort: it is stable, and makes fewer comparisons than any other common sort. */
  int sort() throws IOException {
    reserveResults(batch.count);
    if (spare.length < batch.count) {
      spare = new int[results.length];
    }
    batchSlots.reserve(batch.count);
    for (int i = 0; i < batch.count; i++) {
      batchSlots.load(i, batch, i);
      results[i] = i;
      spare[i] = i;
    }
    sort(spare, results, 0, batch.count);
    return batch.count;
  }

  /** Both arrays start out equal in this range. */
  private void sort(int[] spare, int[] order, int start, int end) {
    if (end - start < 2) {
      return;
    }
    int middle = (start + end) >>> 1;
    sort(order, spare, start, middle);
    sort(order, spare, middle, end);
    for (int out = start, left = start, right = middle; out < end; out++) {
      boolean takeLeft =
          right == end || (left < middle && batchSlots.compare(spare[left], spare[right]) <= 0);
      order[out] = spare[takeLeft ? left++ : right++];
    }
  }

  JavaMerge startMerge(int sources) {
    JavaMerge merge = ended != null ? ended : new JavaMerge(this, KeySlots.of(comparator));
    ended = null;
    merge.start(sources);
    return merge;
  }
}
