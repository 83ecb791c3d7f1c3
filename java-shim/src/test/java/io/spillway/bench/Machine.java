package io.spillway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.util.VersionInfo;

/** Facts about where the benchmark runs. */
final class Machine {
  private Machine() {}

  static String describe() throws IOException {
    return String.format(
        "%d cores of %s, Java %s, Hadoop %s",
        Runtime.getRuntime().availableProcessors(),
        procField("/proc/cpuinfo", "model name"),
        System.getProperty("java.version"),
        VersionInfo.getVersion());
  }

  static String procField(String file, String name) throws IOException {
    return Files.readAllLines(Paths.get(file)).stream()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(line.indexOf(':') + 1).trim())
        .findFirst()
        .orElse("an unknown " + name);
  }
}
