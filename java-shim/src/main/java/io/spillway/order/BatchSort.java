package io.spillway.order;

import org.apache.hadoop.io.RawComparator;

/**
 * A merge sort, which is stable and makes fewer comparisons than any other common sort. Keys that
 * compare equal are chained, and from then on only the first of a chain is compared.
 */
final class BatchSort {
  /** With fewer comparisons for each key, making objects and checking their order saves nothing. */
  private static final int COMPARISONS_WORTH_OBJECTS = 4;

  /** Fewer keys than this need fewer comparisons than that. */
  private static final int KEYS_WORTH_OBJECTS = 2 << COMPARISONS_WORTH_OBJECTS;

  private final RawComparator<?> comparator;
  private final KeyBatch batch;

  /** Null unless the comparator deserializes its keys, and once a sort of objects has failed. */
  private KeyObjects objects;

  private boolean comparesObjects;
  private boolean tiesAbound;
  private int comparisons;

  /** The first keys of the chains, as the merges pass them to and fro. */
  private int[] firsts = {};

  private int[] spare;

  /** For each key the next of its chain, and for the first of a chain its last. */
  private int[] next;

  private int[] last;

  BatchSort(RawComparator<?> comparator, KeyBatch batch) {
    this.comparator = comparator;
    this.batch = batch;
    objects = KeyObjects.of(comparator);
  }

  /** Gives the keys' indices in order, each complemented if its key ties with the one before. */
  void sortInto(int[] order) {
    boolean objectsPay = objects != null && batch.count >= KEYS_WORTH_OBJECTS && !tiesAbound;
    if (!objectsPay || !sortObjectsInto(order)) {
      sort(order, false);
    }
    if (batch.count >= KEYS_WORTH_OBJECTS) {
      tiesAbound = comparisons < COMPARISONS_WORTH_OBJECTS * batch.count;
    }
  }

  /**
   * Stock reads both keys anew for each comparison, so a comparator may change or use up its
   * objects. Their order is therefore a guess, and nothing that happens here can fail the task.
   */
  private boolean sortObjectsInto(int[] order) {
    try {
      if (objects.load(batch)) {
        sort(order, true);
        if (isAsStockCompares(order)) {
          return true;
        }
      }
      objects = null;
    } catch (Throwable e) {
      objects = null;
    }
    return false;
  }

  private boolean isAsStockCompares(int[] order) {
    for (int at = 1, previous = order[0]; at < batch.count; at++) {
      boolean ties = order[at] < 0;
      int key = ties ? ~order[at] : order[at];
      int sign = batch.compare(comparator, previous, batch, key);
      if (ties ? sign != 0 : sign >= 0) {
        return false;
      }
      previous = key;
    }
    return true;
  }

  private void sort(int[] order, boolean comparesObjects) {
    if (firsts.length < batch.count) {
      firsts = new int[batch.ends.length];
      spare = new int[firsts.length];
      next = new int[firsts.length];
      last = new int[firsts.length];
    }
    this.comparesObjects = comparesObjects;
    comparisons = 0;
    int chains = batch.count == 0 ? 0 : sort(spare, firsts, 0, batch.count);
    for (int chain = 0, at = 0; chain < chains; chain++) {
      int key = firsts[chain];
      order[at++] = key;
      for (int end = last[key]; key != end; key = next[key]) {
        order[at++] = ~next[key];
      }
    }
  }

  /** Sorts a range of keys into {@code sorted}, and returns where its chains end there. */
  private int sort(int[] halves, int[] sorted, int start, int end) {
    if (end - start == 1) {
      sorted[start] = start;
      last[start] = start;
      return end;
    }
    int middle = (start + end) >>> 1;
    int leftEnd = sort(sorted, halves, start, middle);
    int rightEnd = sort(sorted, halves, middle, end);
    int left = start;
    int right = middle;
    int out = start;
    while (left < leftEnd && right < rightEnd) {
      int sign = compare(halves[left], halves[right]);
      if (sign == 0) {
        next[last[halves[left]]] = halves[right];
        last[halves[left]] = last[halves[right++]];
      }
      sorted[out++] = halves[sign <= 0 ? left++ : right++];
    }
    while (left < leftEnd) {
      sorted[out++] = halves[left++];
    }
    while (right < rightEnd) {
      sorted[out++] = halves[right++];
    }
    return out;
  }

  private int compare(int left, int right) {
    comparisons++;
    return comparesObjects
        ? objects.compare(left, right)
        : batch.compare(comparator, left, batch, right);
  }
}
