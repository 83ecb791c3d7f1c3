package io.spillway.fold;

/** Ends a proof. The message is a clause about the combiner, written for its author. */
final class NotProven extends Exception {
  private static final long serialVersionUID = 1;

  enum Kind {
    /** The class is no fold at all. */
    NO_FOLD,
    /** The class is not the fold being tried, but may be another. */
    OTHER_RESULT,
    /** The class compares values, so it can only be a minimum or maximum. */
    COMPARISON
  }

  final Kind kind;

  /** The constant in a {@link Kind#COMPARISON}, if any: the likely start of the fold. */
  final Number constant;

  NotProven(Kind kind, String message, Number constant) {
    super(message, null, false, false);
    this.kind = kind;
    this.constant = constant;
  }

  static NotProven noFold(String message) {
    return new NotProven(Kind.NO_FOLD, message, null);
  }

  static NotProven otherResult(String message) {
    return new NotProven(Kind.OTHER_RESULT, message, null);
  }

  /** For something that might have an effect outside the combiner. */
  static NotProven effect(String action) {
    return noFold("it " + action + ", and a fold may only add or compare values and write one");
  }

  NotProven at(String place) {
    return new NotProven(kind, getMessage() + " (" + place + ")", constant);
  }
}
