package io.spillway.fold;

/** What is known about a primitive, or about the contents of a Writable. Immutable. */
final class Num {
  enum Role {
    CONSTANT,
    /** The fold of the values before the current one. */
    ACC,
    /** The current value. */
    VALUE,
    /** {@code ACC + VALUE}. */
    SUM,
    KEY,
    /** Left behind by an earlier key. */
    STALE,
    /** Anything else: harmless until it is tested or written. */
    OTHER
  }

  /** The {@link #type} of contents that are no primitive, such as a Text's. */
  static final char BYTES = 'L';

  final Role role;

  /** I, J, F or D, as in a descriptor, or {@link #BYTES}. */
  final char type;

  /** A Long or a Double: the constant, or the {@link Step}'s stand-in for ACC or VALUE. */
  final Number number;

  private final String origin;

  Num(Role role, char type, Number number) {
    this(role, type, number, null);
  }

  private Num(Role role, char type, Number number, String origin) {
    this.role = role;
    this.type = type;
    this.number = number;
    this.origin = origin;
  }

  /** Converts {@code value} to {@code type} as a Java cast does. */
  static Num constant(char type, Number value) {
    switch (type) {
      case 'I':
        return new Num(Role.CONSTANT, type, (long) value.intValue());
      case 'J':
        return new Num(Role.CONSTANT, type, value.longValue());
      case 'F':
        return new Num(Role.CONSTANT, type, (double) value.floatValue());
      default:
        return new Num(Role.CONSTANT, type, value.doubleValue());
    }
  }

  /** The type that the JVM computes with for a descriptor's first letter. */
  static char typeOf(char descriptor) {
    return "ZBSC".indexOf(descriptor) >= 0 ? 'I' : descriptor;
  }

  static Num other(char type, String origin) {
    return new Num(Role.OTHER, type, null, origin);
  }

  /** The result of an operation that no fold uses. The earliest cause is the one to report. */
  static Num derived(char type, String origin, Num a, Num b) {
    if (a.role == Role.STALE || b.role == Role.STALE) {
      return new Num(Role.STALE, type, null);
    }
    return other(type, a.origin != null ? a.origin : b.origin != null ? b.origin : origin);
  }

  static boolean isFloating(char type) {
    return type == 'F' || type == 'D';
  }

  boolean isWide() {
    return type == 'J' || type == 'D';
  }

  boolean isFromValues() {
    return role == Role.ACC || role == Role.VALUE || role == Role.SUM;
  }

  /** A noun phrase for messages. */
  @Override
  public String toString() {
    switch (role) {
      case CONSTANT:
        return "the constant " + number;
      case ACC:
        return "a result that leaves out the last value";
      case VALUE:
        return "the latest value";
      case SUM:
        return "the running sum";
      case KEY:
        return "the key";
      case STALE:
        return "state left by an earlier key";
      default:
        return origin;
    }
  }
}
