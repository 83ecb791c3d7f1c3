package io.spillway.order;

import org.apache.hadoop.io.RawComparator;

/**
 * Serialized keys, end to end, which Rust puts here; see {@code src/jvm/comparator.rs}. The arrays
 * are reused, since garbage would make the heap grow beyond what it is under stock.
 */
final class KeyBatch {
  /** An array beyond this size held a huge key, and is not kept for ordinary ones. */
  private static final int LARGEST_KEPT = 2 << 20;

  /** Under stock a value follows each key, so a comparator may read a little too far. */
  static final int OVERRUN = 32;

  byte[] bytes = {};

  /** Where the first key starts in {@link #bytes}. */
  int base;

  /** Counted from {@link #base}. */
  int[] ends = {};

  int count;

  private byte[] own = bytes;

  /**
   * Makes room in an array of the batch's own. With {@code roomy} it is twice as long as the keys,
   * for comparators that pass a key's end as its length, which stock's large buffer forgives.
   */
  KeyBatch reserve(int size, int count, boolean roomy) {
    int needed = OVERRUN + (roomy && size < LARGEST_KEPT / 4 ? 2 * size : size);
    if (needed > own.length || own.length > LARGEST_KEPT) {
      own = new byte[needed < LARGEST_KEPT / 2 ? needed + needed / 4 : needed];
    }
    return reserveIn(own, 0, count);
  }

  KeyBatch reserveIn(byte[] array, int base, int count) {
    if (count > ends.length) {
      ends = new int[count + count / 4];
    }
    this.bytes = array;
    this.base = base;
    this.count = count;
    return this;
  }

  int start(int key) {
    return key == 0 ? base : base + ends[key - 1];
  }

  int length(int key) {
    return key == 0 ? ends[0] : ends[key] - ends[key - 1];
  }

  /** Calls the comparator as stock does. */
  int compare(RawComparator<?> comparator, int key, KeyBatch others, int other) {
    return comparator.compare(
        bytes, start(key), length(key), others.bytes, others.start(other), others.length(other));
  }
}
