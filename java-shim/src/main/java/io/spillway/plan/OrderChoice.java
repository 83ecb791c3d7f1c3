package io.spillway.plan;

import io.spillway.order.KeyLayout;
import io.spillway.order.KeyOrder;
import io.spillway.order.KeyOrder.Field;
import io.spillway.order.OrderSpec;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import java.util.Collections;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;

/** Whether Rust knows the job's order, going by the exact classes of key and comparator. */
public final class OrderChoice extends Choice {
  private static final String IO = "org.apache.hadoop.io.";

  public final RawComparator<Object> comparator;

  /** Null if the order has to be guessed and checked, or supplied by the comparator. */
  public final KeyOrder builtIn;

  public final OrderSpec spec;

  @SuppressWarnings("unchecked")
  public OrderChoice(RecordTypes types) throws IOException {
    comparator = types.job.getOutputKeyComparator();
    String key = types.keyClass.getName();
    String by = comparator.getClass().getName();
    boolean byCompareTo =
        comparator.getClass().equals(WritableComparator.class)
            && ((WritableComparator) (Object) comparator).getKeyClass() == types.keyClass;
    Field field = types.isPlainWritable(types.keyClass) ? fieldOf(key) : null;
    boolean descending = field == Field.LONG && by.equals(key + "$DecreasingComparator");
    boolean ascending = field == Field.VLONG ? byCompareTo : by.equals(key + "$Comparator");
    if (field != null && (ascending || descending) && ordersAsJavaDoes(field)) {
      builtIn = KeyOrder.of(field, descending);
      spec = new OrderSpec(true, builtIn);
      description = "native for " + key + (descending ? ", descending" : "");
    } else {
      builtIn = null;
      spec =
          new OrderSpec(
              false, KeyLayout.describe(types, comparator, Collections.<byte[]>emptyList()));
      description =
          "guessed natively and checked by "
              + (byCompareTo ? key + ".compareTo" : by)
              + ", which does the sorting if no guess passes";
      advice =
          byCompareTo
              ? "register a raw comparator for " + key + " to make the check cheaper"
              : "a built-in key class with its own comparator needs no check";
    }
  }

  /** By name, so that no class is loaded, and Hive and HBase need not be present. */
  private static Field fieldOf(String key) {
    switch (key) {
      case IO + "Text":
        return Field.TEXT;
      case IO + "BytesWritable":
      case "org.apache.hadoop.hive.ql.io.HiveKey":
      case "org.apache.hadoop.hbase.io.ImmutableBytesWritable":
        return Field.BYTES;
      case IO + "BooleanWritable":
      case IO + "ByteWritable":
        return Field.BYTE;
      case IO + "ShortWritable":
        return Field.SHORT;
      case IO + "IntWritable":
        return Field.INT;
      case IO + "LongWritable":
        return Field.LONG;
      case IO + "VIntWritable":
      case IO + "VLongWritable":
        return Field.VLONG;
      case IO + "FloatWritable":
        return Field.FLOAT;
      case IO + "DoubleWritable":
        return Field.DOUBLE;
      case IO + "NullWritable":
      case IO + "MD5Hash":
        return Field.REST;
      default:
        return null;
    }
  }

  /** Some releases compare floating-point keys with {@code <}, to which both zeros are equal. */
  private boolean ordersAsJavaDoes(Field field) throws IOException {
    if (field == Field.FLOAT) {
      return isBelow(new FloatWritable(-0f), new FloatWritable(0f));
    }
    return field != Field.DOUBLE || isBelow(new DoubleWritable(-0d), new DoubleWritable(0d));
  }

  private boolean isBelow(Writable lower, Writable upper) throws IOException {
    DataOutputBuffer both = new DataOutputBuffer();
    lower.write(both);
    upper.write(both);
    int size = both.getLength() / 2;
    return comparator.compare(lower, upper) < 0
        && comparator.compare(both.getData(), 0, size, both.getData(), size, size) < 0;
  }
}
