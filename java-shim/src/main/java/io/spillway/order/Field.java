package io.spillway.order;

import java.util.List;

/** One field of a serialized key; {@code src/order/field.rs} describes each kind. */
public final class Field {
  public enum Kind {
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    LITTLE_FLOAT,
    LITTLE_DOUBLE,
    V_LONG,
    ZIGZAG,
    CONSTANT,
    TEXT,
    TINY,
    UTF,
    BYTES,
    ZIGZAG_TEXT,
    REST,
    FIXED,
    CHOICE
  }

  /**
   * A tag of a choice, and what follows it. Cases are ordered by rank, and then by their bodies.
   */
  static final class Case {
    final int tag;
    final int rank;
    final Field body;

    Case(int tag, int rank, Field body) {
      this.tag = tag;
      this.rank = rank;
      this.body = body;
    }
  }

  final Kind kind;

  /** Null except in a constant. */
  final Long value;

  /** Null except in a fixed field. */
  final Integer len;

  /** Null except in a choice. */
  final List<Case> cases;

  private Field(Kind kind, Long value, Integer len, List<Case> cases) {
    this.kind = kind;
    this.value = value;
    this.len = len;
    this.cases = cases;
  }

  static Field of(Kind kind) {
    return new Field(kind, null, null, null);
  }

  static Field constant(long value) {
    return new Field(Kind.CONSTANT, value, null, null);
  }

  static Field fixed(int len) {
    return new Field(Kind.FIXED, null, len, null);
  }

  static Field choice(List<Case> cases) {
    return new Field(Kind.CHOICE, null, null, cases);
  }
}
