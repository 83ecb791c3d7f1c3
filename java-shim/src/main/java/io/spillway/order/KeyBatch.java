package io.spillway.order;

/**
 * Serialized keys, end to end, which Rust puts here; see {@code src/jvm/comparator.rs}. The arrays
 * are reused, since garbage would make the heap grow beyond what it is under stock.
 */
final class KeyBatch {
  /** An array beyond this size held a huge key, and is not kept for ordinary ones. */
  private static final int LARGEST_KEPT = 1 << 20;

  byte[] bytes = {};
  int[] ends = {};
  int count;

  KeyBatch reserve(int size, int count) {
    if (size > bytes.length || bytes.length > LARGEST_KEPT) {
      bytes = new byte[size < LARGEST_KEPT / 2 ? size + size / 4 : size];
    }
    if (count > ends.length) {
      ends = new int[count + count / 4];
    }
    this.count = count;
    return this;
  }
}
