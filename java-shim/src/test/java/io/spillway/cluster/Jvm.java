package io.spillway.cluster;

import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Starts the Java that runs the tests. */
final class Jvm {
  /** A quick start for short-lived JVMs, and the access that Hadoop's Guice needs since Java 16. */
  static final String FLAGS =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+IgnoreUnrecognizedVMOptions"
          + " --add-opens=java.base/java.lang=ALL-UNNAMED";

  private Jvm() {}

  /** {@code flags} is split at spaces; each argument is passed whole. */
  static ProcessBuilder command(String flags, String... arguments) {
    String home = System.getProperty("java.home");
    List<String> command = new ArrayList<>();
    command.add(Paths.get(home, "bin", "java").toString());
    command.addAll(Arrays.asList((FLAGS + " " + flags).split(" ")));
    command.addAll(Arrays.asList(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    // NodeManagers start containers with it.
    builder.environment().put("JAVA_HOME", home);
    builder.environment().put("MALLOC_ARENA_MAX", "4");
    return builder;
  }
}
