package io.spillway.fold;

/** Whether a combiner may run natively, and why. */
public final class Verdict {
  /** Null if the combiner is not a proven fold, and must be called back. */
  public final Fold fold;

  /** What the fold is or, without one, what stopped the proof. */
  public final String reason;

  private Verdict(Fold fold, String reason) {
    this.fold = fold;
    this.reason = reason;
  }

  static Verdict proven(Fold fold) {
    return new Verdict(fold, fold.toString());
  }

  static Verdict notProven(String reason) {
    return new Verdict(null, reason);
  }
}
