package io.spillway.order;

import org.apache.hadoop.io.RawComparator;

/**
 * Applies the job's comparator to batches of keys. A comparator that is no total order changes the
 * result's order, never its contents or its cost.
 */
public final class JavaOrder extends KeyWork {
  private final RawComparator<?> comparator;
  private final KeyBatch batch = new KeyBatch();
  private BatchSort sorter;

  /** The merge that was started last, whose arrays the next can use if it has ended. */
  private JavaMerge merge;

  public JavaOrder(RawComparator<?> comparator) {
    this.comparator = comparator;
  }

  @Override
  KeyBatch keyBatch(int size, int count) {
    return batch.reserve(size, count, true);
  }

  /**
   * These are the neighbours under a guess, which stock might never have compared. So whatever the
   * comparator throws only ends the results early.
   */
  int compareNeighbours() {
    reserveResults(batch.count);
    byte[] bytes = batch.bytes;
    int[] ends = batch.ends;
    int compared = 0;
    try {
      for (int start = 0; compared + 1 < batch.count; start = ends[compared++]) {
        int middle = ends[compared];
        int end = ends[compared + 1];
        results[compared] =
            Integer.signum(
                comparator.compare(bytes, start, middle - start, bytes, middle, end - middle));
      }
    } catch (Throwable e) {
      return compared;
    }
    return compared;
  }

  int sort() {
    if (sorter == null) {
      sorter = new BatchSort(comparator, batch);
    }
    reserveResults(batch.count);
    sorter.sortInto(results);
    return batch.count;
  }

  JavaMerge startMerge(int sources) {
    if (merge == null || merge.isRunning) {
      merge = new JavaMerge(comparator);
    }
    merge.start(sources);
    return merge;
  }
}
