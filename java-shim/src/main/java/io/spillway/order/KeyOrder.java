package io.spillway.order;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A key's fields and the terms that compare them, for Rust's {@code Order::decode}. */
public final class KeyOrder {
  /** The ordinals are the wire form; {@code src/order/field.rs} describes each. */
  public enum Field {
    BYTE,
    SHORT,
    INT,
    LONG,
    VLONG,
    FLOAT,
    DOUBLE,
    TEXT,
    UTF,
    BYTES,
    REST
  }

  static final int MAX_FIELDS = 16;

  private static final int NATURAL = 0;
  private static final int DECIMAL = 3;

  private final List<Integer> numbers = new ArrayList<>();

  /** With no terms, Rust fits them to the comparator. */
  @SuppressWarnings("EnumOrdinal")
  KeyOrder(List<Field> fields) {
    numbers.add(fields.size());
    for (Field field : fields) {
      numbers.add(field.ordinal());
    }
  }

  /** The natural order of a key with one field, or its reverse. */
  public static KeyOrder of(Field field, boolean descending) {
    KeyOrder order = new KeyOrder(Collections.singletonList(field));
    order.addTerm(false, descending, 0, 0, 0, 0, 0);
    return order;
  }

  /** Adds a term on the first field: on all of it if {@code first} is zero, or else on columns. */
  void addTerm(
      boolean decimal,
      boolean descending,
      int separator,
      int first,
      int firstByte,
      int last,
      int lastByte) {
    Collections.addAll(numbers, 0, decimal ? DECIMAL : NATURAL, descending ? 1 : 0);
    Collections.addAll(numbers, separator, first, firstByte, last, lastByte);
  }

  public int[] encode() {
    int[] encoded = new int[numbers.size()];
    for (int i = 0; i < encoded.length; i++) {
      encoded[i] = numbers.get(i);
    }
    return encoded;
  }
}
