package io.spillway.plan;

import io.spillway.order.Field.Kind;
import io.spillway.order.KeyOrder;
import io.spillway.order.OrderHint;
import io.spillway.order.OrderSpec;
import io.spillway.record.RecordTypes;
import java.io.IOException;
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
    Kind field = types.isPlainWritable(types.keyClass) ? fieldOf(key) : null;
    boolean descending = field == Kind.LONG && by.equals(key + "$DecreasingComparator");
    boolean ascending = field == Kind.V_LONG ? byCompareTo : by.equals(key + "$Comparator");
    if (field != null && (ascending || descending) && ordersAsJavaDoes(field)) {
      builtIn = KeyOrder.of(field, descending);
      spec = new OrderSpec(true, builtIn);
      description = "native for " + key + (descending ? ", descending" : "");
    } else {
      builtIn = null;
      OrderHint hint = OrderHint.of(types.keyClass, comparator);
      spec = new OrderSpec(false, hint.order);
      description =
          "guessed natively from "
              + hint.source
              + " and checked by "
              + (byCompareTo ? key + ".compareTo" : by)
              + ", which does the sorting if no guess passes";
      if (byCompareTo && !isFrameworks(types.keyClass)) {
        advice = "register a raw comparator for " + key + " to make the check cheaper";
      }
    }
  }

  /** By name, so that no class is loaded, and Hive and HBase need not be present. */
  private static Kind fieldOf(String key) {
    switch (key) {
      case IO + "Text":
        return Kind.TEXT;
      case IO + "BytesWritable":
      case "org.apache.hadoop.hive.ql.io.HiveKey":
      case "org.apache.hadoop.hbase.io.ImmutableBytesWritable":
        return Kind.BYTES;
      case IO + "BooleanWritable":
      case IO + "ByteWritable":
        return Kind.BYTE;
      case IO + "ShortWritable":
        return Kind.SHORT;
      case IO + "IntWritable":
        return Kind.INT;
      case IO + "LongWritable":
        return Kind.LONG;
      case IO + "VIntWritable":
      case IO + "VLongWritable":
        return Kind.V_LONG;
      case IO + "FloatWritable":
        return Kind.FLOAT;
      case IO + "DoubleWritable":
        return Kind.DOUBLE;
      case IO + "NullWritable":
      case IO + "MD5Hash":
        return Kind.REST;
      default:
        return null;
    }
  }

  /** Some releases compare floating-point keys with {@code <}, to which both zeros are equal. */
  private boolean ordersAsJavaDoes(Kind field) throws IOException {
    if (field == Kind.FLOAT) {
      return isBelow(new FloatWritable(-0f), new FloatWritable(0f));
    }
    return field != Kind.DOUBLE || isBelow(new DoubleWritable(-0d), new DoubleWritable(0d));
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
