package io.spillway.tools.diff;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.IOUtils;

/** The file of one name in both outputs. Memory does not grow with the files. */
final class FilePair {
  /** Few enough to stay in the CPU's cache, and each still a sliver of any file. */
  private static final int BUCKETS = 1 << 16;

  private static final int MOST_SUSPECTS = 100_000;

  final String name;
  private final FileStatus expected;
  private final FileStatus actual;
  private final Configuration conf;

  /** The first position at which the records differ, or null. */
  Difference first;

  /** The expected records' hashes less the actual ones': zero if they are the same records. */
  long balance;

  boolean keysMoved;
  private long mismatches;

  /** The bytes differ, in a format whose records cannot be told apart. That proves nothing. */
  boolean unreadable;

  FilePair(String name, FileStatus expected, FileStatus actual, Configuration conf) {
    this.name = name;
    this.expected = expected;
    this.actual = actual;
    this.conf = conf;
  }

  Verdict verdict() {
    return first == null ? Verdict.IDENTICAL : balance == 0 ? Verdict.REORDERED : Verdict.DIFFERENT;
  }

  FilePair compare() throws IOException {
    if (sameBytes()) {
      return this;
    }
    try (Records left = open(expected);
        Records right = open(actual)) {
      boolean hasLeft = left.next();
      boolean hasRight = right.next();
      while (hasLeft || hasRight) {
        if (hasLeft != hasRight || left.hash != right.hash) {
          if (first == null) {
            long record = Math.max(left.count, right.count);
            first =
                new Difference(
                    name, record, hasLeft ? left.text() : null, hasRight ? right.text() : null);
          }
          mismatches++;
          balance += (hasLeft ? left.hash : 0) - (hasRight ? right.hash : 0);
          keysMoved |= left.keyHash != right.keyHash;
        }
        hasLeft = hasLeft && left.next();
        hasRight = hasRight && right.next();
      }
      if (balance != 0 && left.binary && right.binary) {
        unreadable = true;
        first = null;
        balance = 0;
      }
    }
    return this;
  }

  /** Most pairs end here, with nothing decompressed or parsed. */
  private boolean sameBytes() throws IOException {
    if (expected.getLen() != actual.getLen()) {
      return false;
    }
    int size = (int) Math.min(expected.getLen() + 1, LineRecords.BUFFER_BYTES);
    byte[] leftBytes = new byte[size];
    byte[] rightBytes = new byte[size];
    try (InputStream left = raw(expected, size);
        InputStream right = raw(actual, size)) {
      int length;
      do {
        length = Records.fill(left, leftBytes, 0);
        IOUtils.readFully(right, rightBytes, 0, length);
        if (!ByteBuffer.wrap(leftBytes, 0, length).equals(ByteBuffer.wrap(rightBytes, 0, length))) {
          return false;
        }
      } while (length == size);
    }
    return true;
  }

  /**
   * Finds a record that one file holds more often than the other. The first position at which they
   * differ may be a harmless swap, far from it. Null if it hides among too many others.
   */
  Difference unmatchedRecord() throws IOException {
    if (mismatches == 1) {
      return first;
    }
    long[] buckets = new long[BUCKETS];
    forEachHash(expected, hash -> buckets[bucket(hash)] += hash);
    forEachHash(actual, hash -> buckets[bucket(hash)] -= hash);
    Difference missing = surplus(expected, actual, buckets);
    return missing != null ? missing : surplus(actual, expected, buckets);
  }

  @SuppressWarnings("ReferenceEquality") // Only tells which side was passed.
  private Difference surplus(FileStatus side, FileStatus other, long[] buckets) throws IOException {
    Map<Long, Long> suspects = new HashMap<>();
    forEachHash(
        side,
        hash -> {
          if (buckets[bucket(hash)] != 0
              && (suspects.size() < MOST_SUSPECTS || suspects.containsKey(hash))) {
            suspects.merge(hash, 1L, Long::sum);
          }
        });
    try (Records records = open(other)) {
      while (records.next()) {
        if (buckets[bucket(records.hash)] != 0) {
          suspects.computeIfPresent(records.hash, (hash, count) -> count > 1 ? count - 1 : null);
        }
      }
    }
    try (Records records = open(side)) {
      while (!suspects.isEmpty() && records.next()) {
        if (suspects.containsKey(records.hash)) {
          String text = records.text();
          return new Difference(
              name, records.count, side == expected ? text : null, side == expected ? null : text);
        }
      }
    }
    return null;
  }

  private static int bucket(long hash) {
    return (int) hash & (BUCKETS - 1);
  }

  private void forEachHash(FileStatus file, LongConsumer action) throws IOException {
    try (Records records = open(file)) {
      while (records.next()) {
        action.accept(records.hash);
      }
    }
  }

  private Records open(FileStatus file) throws IOException {
    return Records.open(file.getPath(), conf);
  }

  private InputStream raw(FileStatus file, int bufferSize) throws IOException {
    return file.getPath().getFileSystem(conf).open(file.getPath(), bufferSize);
  }
}
