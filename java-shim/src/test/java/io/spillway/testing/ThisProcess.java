package io.spillway.testing;

import static java.util.stream.Collectors.toSet;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What this process holds, as Linux and the JVM report it. */
public final class ThisProcess {
  private ThisProcess() {}

  public static long residentMegabytes() throws IOException {
    return statusKilobytes("VmRSS:") >> 10;
  }

  public static long peakResidentMegabytes() throws IOException {
    return statusKilobytes("VmHWM:") >> 10;
  }

  public static long virtualMegabytes() throws IOException {
    return statusKilobytes("VmSize:") >> 10;
  }

  /** The targets of the open descriptors. */
  public static List<String> openFiles() {
    List<String> targets = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        targets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (IOException closedMeanwhile) {
        // As the descriptor of the listing itself always is.
      }
    }
    return targets;
  }

  /** Live threads, but for the JVM's pool that waits for Hadoop's chmod processes. */
  public static Set<Thread> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !thread.getName().startsWith("process reaper"))
        .collect(toSet());
  }

  public static Set<Thread> threadsNamed(String prefix) {
    return threads().stream()
        .filter(thread -> thread.getName().startsWith(prefix))
        .collect(toSet());
  }

  private static long statusKilobytes(String field) throws IOException {
    return Files.readAllLines(Paths.get("/proc/self/status")).stream()
        .filter(line -> line.startsWith(field))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
