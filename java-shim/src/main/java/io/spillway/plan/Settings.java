package io.spillway.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;

/** Spillway's own settings. Names and values may be padded and in any letter case. */
public final class Settings {
  public enum Mode {
    AUTO,
    STRICT,
    OFF
  }

  public static final String IS_OFF = "spillway.mode is off";

  private static final String PREFIX = "spillway.";

  public final Mode mode;
  public final boolean javaCombiner;
  public final boolean verify;
  public final List<String> warnings = new ArrayList<>();

  public Settings(Configuration conf) throws IOException {
    Map<String, String> unread = typedNames(conf, PREFIX);
    mode = mode(conf, unread);
    javaCombiner = choose(conf, unread, "combiner", "auto", "java").equals("java");
    verify = choose(conf, unread, "verify", "false", "true").equals("true");
    for (String name : unread.values()) {
      warnings.add(
          "Spillway has no setting "
              + quote(name)
              + "; it has spillway.mode, spillway.combiner and spillway.verify");
    }
  }

  /** Reads this setting alone, since nothing else of ours may fail a task that has it off. */
  public static Mode mode(Configuration conf) throws IOException {
    return mode(conf, typedNames(conf, PREFIX + "mode"));
  }

  private static Mode mode(Configuration conf, Map<String, String> unread) throws IOException {
    return Mode.valueOf(
        choose(conf, unread, "mode", "auto", "strict", "off").toUpperCase(Locale.ROOT));
  }

  /** Why these settings leave an attempt to stock, or null. */
  public String obstacle(JobConf job, TaskJvm jvm) {
    if (mode == Mode.AUTO && jvm.followsFailures(job)) {
      return "attempt " + jvm.attempt + " follows failures that could have been Spillway's";
    }
    return mode == Mode.OFF ? IS_OFF : null;
  }

  /** The names that start with {@code prefix} as they were typed, by their clean form. */
  private static Map<String, String> typedNames(Configuration conf, String prefix)
      throws IOException {
    Map<String, String> names = new HashMap<>();
    for (Map.Entry<String, String> property : conf) {
      String name = property.getKey();
      if (name.trim().regionMatches(true, 0, prefix, 0, prefix.length())) {
        String other = names.put(clean(name), name);
        if (other != null && !clean(conf.get(other)).equals(clean(conf.get(name)))) {
          throw new IOException(
              quote(name) + " and " + quote(other) + " are one setting but differ; remove one");
        }
      }
    }
    return names;
  }

  /**
   * Removes a setting from {@code unread}, and returns its value. The first choice is the default.
   */
  private static String choose(
      Configuration conf, Map<String, String> unread, String setting, String... choices)
      throws IOException {
    String name = unread.remove(PREFIX + setting);
    String value = name == null ? "" : clean(conf.get(name));
    for (String choice : choices) {
      if (value.isEmpty() || value.equals(choice)) {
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

  public static String quote(String text) {
    return '"' + oneLine(text) + '"';
  }

  /** Keeps a user's text on one line of the log. */
  public static String oneLine(String text) {
    return text.replaceAll("\\p{Cntrl}", "?");
  }
}
