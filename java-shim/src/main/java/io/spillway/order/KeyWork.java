package io.spillway.order;

import java.util.Arrays;

/**
 * Something that works on batches of keys; see {@code src/jvm/comparator.rs}. Rust asks for a
 * {@link KeyBatch}, fills it, and calls a method that returns the number of its {@link #results}.
 */
abstract class KeyWork {
  int[] results = new int[1024];

  abstract KeyBatch keyBatch(int size, int count);

  final void reserveResults(int count) {
    if (count > results.length) {
      results = Arrays.copyOf(results, Math.max(count, 2 * results.length));
    }
  }
}
