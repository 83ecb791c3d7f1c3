package io.spillway.keys;

import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Orders Text in reverse and empties both keys as it does, which stock forgives because it reads
 * them anew for each comparison.
 */
public final class HungryComparator extends WritableComparator {
  public HungryComparator() {
    super(Text.class, true);
  }

  @Override
  @SuppressWarnings("rawtypes")
  public int compare(WritableComparable a, WritableComparable b) {
    int sign = ((Text) b).compareTo((Text) a);
    ((Text) a).clear();
    ((Text) b).clear();
    return sign;
  }
}
