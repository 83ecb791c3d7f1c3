package io.spillway.order;

import java.util.ArrayList;
import java.util.List;

/** A key's fields and the terms that compare them: {@code Order} in {@code src/order/mod.rs}. */
public final class KeyOrder {
  enum Reading {
    NATURAL,
    DECIMAL
  }

  static final class Term {
    final int field;
    final Reading reading;
    final boolean descending;

    /** Null for the whole field. */
    final Columns columns;

    Term(int field, Reading reading, boolean descending, Columns columns) {
      this.field = field;
      this.reading = reading;
      this.descending = descending;
      this.columns = columns;
    }
  }

  /** A span of a delimited string; {@code src/order/columns.rs} describes each member. */
  static final class Columns {
    int separator;
    int first;
    int skipped;
    Integer last;
    Integer taken;
  }

  final List<Field> fields = new ArrayList<>();
  final List<Term> terms = new ArrayList<>();

  KeyOrder() {}

  /** The natural order of a key with one field, or its reverse. */
  public static KeyOrder of(Field.Kind kind, boolean descending) {
    KeyOrder order = new KeyOrder();
    order.addCompared(Field.of(kind), descending);
    return order;
  }

  void addCompared(Field field, boolean descending) {
    terms.add(new Term(fields.size(), Reading.NATURAL, descending, null));
    fields.add(field);
  }
}
