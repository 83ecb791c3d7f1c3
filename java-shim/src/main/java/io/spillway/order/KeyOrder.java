package io.spillway.order;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A key's fields and the terms that compare them: the twin of Rust's {@code Order}. */
public final class KeyOrder {
  /** {@code src/order/field.rs} describes each. */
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

  enum Reading {
    NATURAL,
    DECIMAL
  }

  static final class Term {
    int field;
    Reading reading = Reading.NATURAL;
    boolean descending;
    Columns columns;
  }

  static final class Columns {
    int separator;
    int first;
    int firstByte;
    Integer last;
    Integer lastByte;
  }

  final List<Field> fields;

  /** With none, Rust fits them to the comparator. */
  final List<Term> terms = new ArrayList<>();

  KeyOrder(List<Field> fields) {
    this.fields = fields;
  }

  /** The natural order of a key with one field, or its reverse. */
  public static KeyOrder of(Field field, boolean descending) {
    KeyOrder order = new KeyOrder(Collections.singletonList(field));
    Term term = new Term();
    term.descending = descending;
    order.terms.add(term);
    return order;
  }
}
