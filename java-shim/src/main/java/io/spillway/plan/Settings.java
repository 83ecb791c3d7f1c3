package io.spillway.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Spillway's own settings. Names and values may be padded and in any letter case. */
public final class Settings {
  public enum Mode {
    AUTO,
    STRICT,
    OFF
  }

  private static final String PREFIX = "spillway.";

  public final Mode mode;
  public final boolean javaCombiner;
  public final boolean verify;
  public final List<String> warnings = new ArrayList<>();

  /** The names as they were typed, by their clean form. Reading a setting removes it. */
  private final Map<String, String> unread = new HashMap<>();

  public Settings(Configuration conf) throws IOException {
    for (Map.Entry<String, String> property : conf) {
      String name = property.getKey();
      if (name.trim().regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
        String other = unread.put(clean(name), name);
        if (other != null && !clean(conf.get(other)).equals(clean(conf.get(name)))) {
          throw new IOException(
              quote(name) + " and " + quote(other) + " are one setting but differ; remove one");
        }
      }
    }
    mode = Mode.values()[choose(conf, "mode", "auto", "strict", "off")];
    javaCombiner = choose(conf, "combiner", "auto", "java") == 1;
    verify = choose(conf, "verify", "false", "true") == 1;
    for (String name : unread.values()) {
      warnings.add(
          "Spillway has no setting "
              + quote(name)
              + "; it has spillway.mode, spillway.combiner and spillway.verify");
    }
  }

  /** Returns the index of the setting's value among the choices. The first is the default. */
  private int choose(Configuration conf, String setting, String... choices) throws IOException {
    String name = unread.remove(PREFIX + setting);
    String value = name == null ? "" : clean(conf.get(name));
    for (int choice = 0; choice < choices.length; choice++) {
      if (value.isEmpty() || value.equals(choices[choice])) {
        return choice;
      }
    }
    throw new IOException(
        String.format(
            "Invalid %s%s %s: use one of %s",
            PREFIX, setting, quote(conf.get(name).trim()), String.join(", ", choices)));
  }

  private static String clean(String text) {
    return text.trim().toLowerCase(Locale.ROOT);
  }

  /** Keeps a user's text on one line of the log. */
  static String quote(String text) {
    return '"' + text.replaceAll("\\p{Cntrl}", "?") + '"';
  }
}
