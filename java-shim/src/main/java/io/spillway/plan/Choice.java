package io.spillway.plan;

/** One part of a plan, in words for the task log and for {@code explain}. */
public abstract class Choice {
  String description;
  String advice;
  String obstacle;

  Choice() {}

  /** How this part will run, and why. */
  public String description() {
    return description;
  }

  /** What to change for more speed, or null. */
  public String advice() {
    return advice;
  }
}
