package io.spillway.fold;

/** An object in the interpreter's heap. Two references alias when they are the same Ref. */
final class Ref {
  static final Ref NULL = new Ref(Void.class, null);

  /** An earlier key's key or value object, which Hadoop may or may not be reusing. */
  static final Ref STALE = new Ref(Void.class, null);

  final Class<?> type;

  /** What a Writable or a box holds; null for any other object. */
  Num content;

  Ref(Class<?> type, Num content) {
    this.type = type;
    this.content = content;
  }

  boolean isNull() throws NotProven {
    if (this == STALE) {
      throw NotProven.noFold("it uses an earlier key's key or value; keep those out of fields");
    }
    return this == NULL;
  }
}
