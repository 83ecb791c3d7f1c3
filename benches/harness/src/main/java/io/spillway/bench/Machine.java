package io.spillway.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import org.apache.hadoop.util.VersionInfo;

/** Facts about this machine and this process. */
final class Machine {
  /** Linux reports CPU time in these, whatever its own tick is. */
  private static final double TICKS_PER_SECOND = 100;

  /** Counted from the field after the command's name. Three more times follow it. */
  private static final int USER_TIME_FIELD = 11;

  private Machine() {}

  static String describe() {
    return String.format(
        "%d cores of %s, Java %s, Hadoop %s",
        Runtime.getRuntime().availableProcessors(),
        field("/proc/cpuinfo", "model name"),
        System.getProperty("java.version"),
        VersionInfo.getVersion());
  }

  /** User and system time, with that of child processes that have ended, such as Streaming's. */
  static double cpuSeconds() {
    String stat = lines("/proc/self/stat").get(0);
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    long ticks = 0;
    for (int i = USER_TIME_FIELD; i < USER_TIME_FIELD + 4; i++) {
      ticks += Long.parseLong(fields[i]);
    }
    return (double) ticks / TICKS_PER_SECOND;
  }

  static double peakResidentMegabytes() {
    return Double.parseDouble(field("/proc/self/status", "VmHWM").replace(" kB", "")) / 1024;
  }

  static String firstAllowedCpu() {
    return field("/proc/self/status", "Cpus_allowed_list").replaceFirst("\\D.*", "");
  }

  private static String field(String file, String name) {
    return lines(file).stream()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(line.indexOf(':') + 1).trim())
        .findFirst()
        .orElse("an unknown " + name);
  }

  private static List<String> lines(String file) {
    try {
      return Files.readAllLines(Paths.get(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
