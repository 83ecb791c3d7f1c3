package io.spillway.fold;

import java.util.function.Function;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;

/** The value classes that folds do arithmetic on, named as in {@link Fold.Type}. */
public enum Numeric {
  INT("int", "Integer", n -> new IntWritable(n.intValue())),
  LONG("long", "Long", n -> new LongWritable(n.longValue())),
  VINT("int", "Integer", n -> new VIntWritable(n.intValue())),
  VLONG("long", "Long", n -> new VLongWritable(n.longValue())),
  FLOAT("float", "Float", n -> new FloatWritable(n.floatValue())),
  DOUBLE("double", "Double", n -> new DoubleWritable(n.doubleValue()));

  final String primitive;
  final String box;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<Number, Writable> factory;

  Numeric(String primitive, String box, Function<Number, Writable> factory) {
    this.primitive = primitive;
    this.box = box;
    this.factory = factory;
  }

  public Writable of(Number n) {
    return factory.apply(n);
  }

  public Class<? extends Writable> valueClass() {
    return of(0).getClass();
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Values that wrap, round, or tell the spellings of a minimum apart. */
  public Number[] edges() {
    double inf = Double.POSITIVE_INFINITY;
    switch (primitive) {
      case "int":
        return new Number[] {0, 1, -1, 7, 8, 128, -113, Integer.MAX_VALUE, Integer.MIN_VALUE};
      case "long":
        return new Number[] {0, 1, -1, 7, 1L << 31, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
      case "float":
        return new Number[] {0f, -0f, 1f, -1f, 7f, 0x1p24f, Float.MAX_VALUE, inf, -inf, Float.NaN};
      default:
        return new Number[] {
          0d, -0d, 0.1, -1d, 7d, 0x1p53, Double.MAX_VALUE, inf, -inf, Double.NaN
        };
    }
  }
}
