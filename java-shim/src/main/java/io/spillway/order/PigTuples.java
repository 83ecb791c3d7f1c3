package io.spillway.order;

import io.spillway.order.Field.Case;
import io.spillway.order.Field.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * The tags of the values in Pig's tuples. Rust can learn tags, but those for a number of exactly 0
 * or 1, or of an unusual width, are too rare to be in a sample.
 */
final class PigTuples {
  /** Pig orders values of different types so. */
  private enum Type {
    NULL,
    BOOLEAN,
    BYTE,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    DATE_TIME,
    BYTE_ARRAY,
    CHAR_ARRAY,
    TUPLE
  }

  private static final int EMPTY_TUPLE = 36;
  private static final int LONGEST_TAGGED_TUPLE = 9;

  /** Milliseconds, and a time zone. */
  private static final int DATE_TIME_BYTES = Long.BYTES + Short.BYTES;

  private final List<Case> cases = new ArrayList<>();

  /** A tuple's body is its size, and its values follow as fields of their own. */
  private PigTuples() {
    add(27, Type.NULL, Field.constant(0));
    add(1, Type.BOOLEAN, Field.constant(0));
    add(0, Type.BOOLEAN, Field.constant(1));
    add(2, Type.BYTE, Field.of(Kind.BYTE));
    add(4, Type.INTEGER, Field.constant(0));
    add(5, Type.INTEGER, Field.constant(1));
    add(7, Type.INTEGER, Field.of(Kind.BYTE));
    add(6, Type.INTEGER, Field.of(Kind.SHORT));
    add(3, Type.INTEGER, Field.of(Kind.INT));
    add(34, Type.LONG, Field.constant(0));
    add(35, Type.LONG, Field.constant(1));
    add(31, Type.LONG, Field.of(Kind.BYTE));
    add(32, Type.LONG, Field.of(Kind.SHORT));
    add(33, Type.LONG, Field.of(Kind.INT));
    add(8, Type.LONG, Field.of(Kind.LONG));
    add(9, Type.FLOAT, Field.of(Kind.FLOAT));
    add(10, Type.DOUBLE, Field.of(Kind.DOUBLE));
    add(48, Type.DATE_TIME, Field.fixed(DATE_TIME_BYTES));
    add(13, Type.BYTE_ARRAY, Field.of(Kind.TINY));
    add(12, Type.BYTE_ARRAY, Field.of(Kind.UTF));
    add(11, Type.BYTE_ARRAY, Field.of(Kind.BYTES));
    add(15, Type.CHAR_ARRAY, Field.of(Kind.UTF));
    add(14, Type.CHAR_ARRAY, Field.of(Kind.BYTES));
    for (int size = 0; size <= LONGEST_TAGGED_TUPLE; size++) {
      add(EMPTY_TUPLE + size, Type.TUPLE, Field.constant(size));
    }
    add(21, Type.TUPLE, Field.of(Kind.BYTE));
  }

  /** Pig's other key classes hold one plain Writable. */
  static boolean areIn(Class<?> keyClass) {
    String name = keyClass.getSimpleName();
    return name.equals("NullableTuple") || name.equals("NullableBytesWritable");
  }

  static KeyOrder fields() {
    KeyOrder order = new KeyOrder();
    order.fields.add(Field.choice(new PigTuples().cases));
    return order;
  }

  @SuppressWarnings("EnumOrdinal")
  private void add(int tag, Type type, Field body) {
    cases.add(new Case(tag, type.ordinal(), body));
  }
}
