package io.spillway.fold;

/**
 * A combiner that Rust can run: for each key, {@code acc = start}, then {@code acc = op(acc,
 * value)} for each value, and one record with the unchanged key and {@code acc}.
 *
 * <p>An integer sum is proven to wrap as Java's does, and always to start from zero. So it can be
 * cut anywhere: partial sums that never wrap give a reducer of the same width the same total, and a
 * wider one the true total. Rust makes that cut, and may write several records for one key.
 */
public final class Fold {
  /** Has a twin in {@code src/fold.rs}. */
  public enum Op {
    /** {@code acc + value}, always from zero: for floating point, positive zero. */
    SUM,
    /** {@code Math.min}. Every integer minimum is this, however it is spelled. */
    MIN,
    /** {@code Math.max}. Every integer maximum is this, however it is spelled. */
    MAX,
    /** Floating point only: takes the value if {@code value < acc}, so never a NaN. */
    IF_LESS,
    IF_LESS_OR_EQUAL,
    IF_GREATER,
    IF_GREATER_OR_EQUAL,
    /** Keeps the first value's bytes. */
    FIRST
  }

  /** Has a twin in {@code src/fold.rs}. */
  public enum Type {
    INT,
    LONG,
    VINT,
    VLONG,
    FLOAT,
    DOUBLE,
    /** Bytes that are never decoded: the type of every {@link Op#FIRST}. */
    OPAQUE
  }

  public final Op op;
  public final Type type;

  /** An integer, sign-extended, or for both floating-point types the bits of a double. */
  public final long start;

  public Fold(Op op, Type type, long start) {
    this.op = op;
    this.type = type;
    this.start = start;
  }

  /** Whether it may be applied at any time, any number of times. */
  public boolean isExact() {
    return type != Type.FLOAT && type != Type.DOUBLE;
  }

  /** Whether its integers are 32 bits wide. */
  public boolean isNarrow() {
    return type == Type.INT || type == Type.VINT;
  }

  /** For the log, such as "integer sum" or "float maximum from 0.0". */
  @Override
  public String toString() {
    if (op == Op.FIRST) {
      return "keep one value";
    }
    String kind = isExact() ? "integer" : type == Type.FLOAT ? "float" : "double";
    if (op == Op.SUM) {
      return kind + " sum";
    }
    boolean least = op == Op.MIN || op == Op.IF_LESS || op == Op.IF_LESS_OR_EQUAL;
    String name = kind + (least ? " minimum" : " maximum");
    if (isExact()) {
      long neutral = least ? Long.MAX_VALUE : Long.MIN_VALUE;
      return start == (isNarrow() ? neutral >> 32 : neutral) ? name : name + " from " + start;
    }
    double from = Double.longBitsToDouble(start);
    return name + " from " + (type == Type.FLOAT ? Float.toString((float) from) : "" + from);
  }
}
