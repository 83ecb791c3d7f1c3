package io.spillway.tools.diff;

import com.google.gson.annotations.SerializedName;

/** A place in an output, and what each side holds there. */
public final class Difference {
  private static final int SHOWN_CHARS = 160;
  private static final int CONTEXT_CHARS = 60;

  public final String file;

  /** Counts from 1; 0 stands for the whole file. */
  public final long record;

  /** Null where that side has nothing. */
  @SerializedName("stock")
  public final String expected;

  @SerializedName("other")
  public final String actual;

  Difference(String file, long record, String expected, String actual) {
    this.file = file;
    this.record = record;
    int at = expected == null || actual == null ? 0 : commonStart(expected, actual);
    int from = at < SHOWN_CHARS - CONTEXT_CHARS ? 0 : at - CONTEXT_CHARS;
    this.expected = excerpt(expected, from);
    this.actual = excerpt(actual, from);
  }

  private static int commonStart(String a, String b) {
    int at = 0;
    while (at < Math.min(a.length(), b.length()) && a.charAt(at) == b.charAt(at)) {
      at++;
    }
    return at;
  }

  private static String excerpt(String text, int from) {
    if (text == null) {
      return null;
    }
    int to = Math.min(text.length(), from + SHOWN_CHARS);
    return (from > 0 ? "..." : "") + text.substring(from, to) + (to < text.length() ? "..." : "");
  }
}
