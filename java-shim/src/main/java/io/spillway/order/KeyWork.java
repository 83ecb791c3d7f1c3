package io.spillway.order;

import java.util.Arrays;

/**
 * Something that Rust has done with keys: it asks for a {@link KeyBatch}, fills it, and calls a
 * method that returns the number of its {@link #results}. {@code src/host/mod.rs} describes those.
 */
abstract class KeyWork {
  int[] results = {};

  /** Room for so many keys, of {@code size} bytes in all. */
  abstract KeyBatch keyBatch(int size, int count);

  final void reserveResults(int count) {
    if (count > results.length) {
      results = Arrays.copyOf(results, Math.max(count, 2 * results.length));
    }
  }
}
