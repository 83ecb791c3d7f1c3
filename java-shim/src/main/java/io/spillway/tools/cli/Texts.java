package io.spillway.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Locale;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Text for people to read. */
public final class Texts {
  private Texts() {}

  /** A text file that is packaged beside {@code owner}. */
  public static String resource(Class<?> owner, String name) throws IOException {
    return IOUtils.toString(owner.getResource(name), UTF_8);
  }

  /** The innermost cause, on one line. */
  public static String causeOf(Throwable error) {
    return printable(ExceptionUtils.getRootCauseMessage(error).replaceAll("\\s*\n\\s*", " "));
  }

  /** Spells out control and invisible characters, so that users' text cannot steer a terminal. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int named = "\t\n\r".indexOf(c);
      if (named >= 0) {
        shown.append('\\').append("tnr".charAt(named));
      } else if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
        shown.append(format("\\u%04x", (int) c));
      } else {
        shown.append(c);
      }
    }
    return shown.toString();
  }

  /** Formats alike in every locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
