package io.spillway.bench;

import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** Sort comparators of a job's own. */
final class Comparators {
  private Comparators() {}

  public static final class PairOrder extends WritableComparator {
    public PairOrder() {
      super(UserClasses.Pair.class);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int byFirst = Integer.compare(readInt(a, aStart), readInt(b, bStart));
      return byFirst != 0
          ? byFirst
          : Integer.compare(readInt(a, aStart + 4), readInt(b, bStart + 4));
    }
  }

  public static final class IgnoringCase extends WritableComparator {
    public IgnoringCase() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable a, WritableComparable b) {
      return a.toString().compareToIgnoreCase(b.toString());
    }
  }

  /** Orders Text from its last byte to its first, which no choice of fields describes. */
  public static final class BySuffix extends WritableComparator {
    public BySuffix() {
      super(Text.class);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int aText = aLength - WritableUtils.decodeVIntSize(a[aStart]);
      int bText = bLength - WritableUtils.decodeVIntSize(b[bStart]);
      for (int back = 1; back <= Math.min(aText, bText); back++) {
        int difference = a[aStart + aLength - back] - b[bStart + bLength - back];
        if (difference != 0) {
          return difference;
        }
      }
      return aText - bText;
    }
  }

  /** Reads only the int that a key starts with. */
  public static final class ByLeadingInt extends WritableComparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return Integer.compare(readInt(a, aStart), readInt(b, bStart));
    }
  }

  /** Puts every key in one of five ranks by its hash, so that nearly all comparisons tie. */
  public static final class FiveRanks extends WritableComparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return Math.floorMod(hashBytes(a, aStart, aLength), 5)
          - Math.floorMod(hashBytes(b, bStart, bLength), 5);
    }
  }
}
