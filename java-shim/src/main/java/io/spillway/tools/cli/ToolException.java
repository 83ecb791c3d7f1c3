package io.spillway.tools.cli;

/** A failure whose message says all that the user needs. */
public final class ToolException extends Exception {
  private static final long serialVersionUID = 1L;

  public ToolException(String message) {
    super(message);
  }

  public ToolException(String context, Throwable cause) {
    super(context + ": " + Texts.causeOf(cause), cause);
  }
}
