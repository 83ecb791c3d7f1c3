package io.spillway.verify;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;

/**
 * Given two neighbours that are out of order, looks through their partition for proof that the
 * comparator is no total order. No sort can satisfy such a comparator, stock's included.
 */
final class ComparatorAudit implements MapOutputReader.Visitor {
  private static final int SAMPLE_KEYS = 48;
  private static final int LONGEST_SAMPLED_KEY = 64 * 1024;

  private final RawComparator<?> comparator;
  private final byte[] greater;
  private final byte[] lesser;
  private final List<byte[]> sample = new ArrayList<>();
  private final Random random = new Random(0);
  private long seen;
  private boolean contradicted;

  ComparatorAudit(RawComparator<?> comparator, byte[] greater, byte[] lesser) {
    this.comparator = comparator;
    this.greater = greater;
    this.lesser = lesser;
  }

  @Override
  public void visit(DataInputBuffer keyBuffer, DataInputBuffer value) {
    if (contradicted) {
      return;
    }
    byte[] key = Arrays.copyOf(keyBuffer.getData(), keyBuffer.getLength());
    contradicted = contradicts(Arrays.asList(greater, lesser, key));
    if (key.length <= LONGEST_SAMPLED_KEY) {
      long slot = (long) (random.nextDouble() * ++seen);
      if (sample.size() < SAMPLE_KEYS) {
        sample.add(key);
      } else if (slot < SAMPLE_KEYS) {
        sample.set((int) slot, key);
      }
    }
  }

  boolean foundContradiction() {
    return contradicted || contradicts(sample);
  }

  /** Whether the comparator breaks symmetry or transitivity among these keys. */
  private boolean contradicts(List<byte[]> keys) {
    int count = keys.size();
    int[][] sign = new int[count][count];
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < count; j++) {
        byte[] a = keys.get(i);
        byte[] b = keys.get(j);
        sign[i][j] = Integer.signum(comparator.compare(a, 0, a.length, b, 0, b.length));
      }
    }
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < count; j++) {
        if (sign[i][j] != -sign[j][i]) {
          return true;
        }
        for (int k = 0; k < count; k++) {
          if (sign[i][j] <= 0 && sign[j][k] <= 0 && sign[i][k] > 0) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
