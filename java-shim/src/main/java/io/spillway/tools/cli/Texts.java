package io.spillway.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import org.apache.hadoop.io.IOUtils;

/** Text for people to read. */
public final class Texts {
  private Texts() {}

  /** A text file that is packaged beside {@code owner}. */
  public static String resource(Class<?> owner, String name) throws IOException {
    return read(owner.getResourceAsStream(name));
  }

  /** Reads a stream to its end, and closes it. */
  public static String read(InputStream in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    IOUtils.copyBytes(in, bytes, 8192, true);
    return new String(bytes.toByteArray(), UTF_8);
  }

  public static Throwable rootCause(Throwable error) {
    return error.getCause() == null ? error : rootCause(error.getCause());
  }

  /** The innermost cause, on one line. */
  public static String causeOf(Throwable error) {
    Throwable cause = rootCause(error);
    String message = cause.getMessage() == null ? "" : ": " + cause.getMessage();
    return oneLine(cause.getClass().getSimpleName() + message);
  }

  public static String oneLine(String text) {
    return printable(text.trim().replaceAll("\\s*\n\\s*", " "));
  }

  /** Such as "1 file" or "2,000 files". */
  public static String count(long number, String noun) {
    return format("%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  /** Spells out control and invisible characters, so that users' text cannot steer a terminal. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    for (int c : text.codePoints().toArray()) {
      int named = "\t\n\r".indexOf(c);
      int type = Character.getType(c);
      if (named >= 0) {
        shown.append('\\').append("tnr".charAt(named));
      } else if (type == Character.CONTROL
          || type == Character.FORMAT
          || type == Character.SURROGATE) {
        // An excerpt can cut a surrogate pair, and no encoder takes half of one.
        shown.append(format("\\u%04x", c));
      } else {
        shown.appendCodePoint(c);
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
