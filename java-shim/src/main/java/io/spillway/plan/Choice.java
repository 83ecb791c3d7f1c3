package io.spillway.plan;

/** One part of a plan, in words for the task log and for {@code explain}. */
public abstract class Choice {
  protected String description;
  protected String advice;
  protected String obstacle;

  protected Choice() {}

  /** Users cannot change such a class, so they get no advice to. */
  protected static boolean isFrameworks(Class<?> type) {
    return type.getName().startsWith("org.apache.");
  }

  /** How this part will run, and why. */
  public String description() {
    return description;
  }

  /** What to change for more speed, or null. */
  public String advice() {
    return advice;
  }

  /** Why this part cannot run natively, or null. */
  public String obstacle() {
    return obstacle;
  }
}
