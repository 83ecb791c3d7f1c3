package io.spillway.verify;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A 64-bit hash of a record. The sum of such hashes identifies a set of records in any order; it
 * guards against faults, not against someone who chooses the data. Not thread-safe.
 */
public final class RecordHash {
  private ByteBuffer words = ByteBuffer.allocate(0);

  /** Hashes the bytes from {@code start} to {@code end}, continuing from an earlier hash or 0. */
  public long of(long earlier, byte[] bytes, int start, int end) {
    long hash = mix(earlier + 0x9e3779b97f4a7c15L + (end - start));
    int at = start;
    if (end - at >= Long.BYTES) {
      ByteBuffer view = view(bytes);
      for (; end - at >= Long.BYTES; at += Long.BYTES) {
        hash = mix(hash ^ view.getLong(at));
      }
    }
    long tail = 0;
    for (; at < end; at++) {
      tail = tail << 8 | (bytes[at] & 0xff);
    }
    return mix(hash ^ tail);
  }

  // The buffer always wraps a whole array, and only that very array can use it again.
  @SuppressWarnings({"ByteBufferBackingArray", "ReferenceEquality"})
  private ByteBuffer view(byte[] bytes) {
    if (words.array() != bytes) {
      words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
    return words;
  }

  /** SplitMix64's finalizer: a bijection in which every input bit reaches every output bit. */
  private static long mix(long x) {
    x = (x ^ (x >>> 30)) * 0xbf58476d1ce4e5b9L;
    x = (x ^ (x >>> 27)) * 0x94d049bb133111ebL;
    return x ^ (x >>> 31);
  }
}
