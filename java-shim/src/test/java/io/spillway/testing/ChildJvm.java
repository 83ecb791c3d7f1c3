package io.spillway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.SerializationUtils;

/** Runs part of a test in a JVM of its own, for limits and measures that apply to a process. */
public final class ChildJvm {
  private static final int TIMEOUT_MINUTES = 10;

  private final List<String> launcher = new ArrayList<>();

  /** A child lives too briefly for the optimizing compiler to pay. */
  private final List<String> options =
      new ArrayList<>(Arrays.asList("-ea", "-Xcheck:jni", "-XX:TieredStopAtLevel=1"));

  private String setUp = "true";
  private String classPath = System.getProperty("java.class.path");

  /** A lambda that captures only serializable values. It fails the test by throwing. */
  @FunctionalInterface
  public interface Scenario extends Serializable {
    void run() throws Exception;
  }

  public ChildJvm options(String... jvmOptions) {
    options.addAll(Arrays.asList(jvmOptions));
    return this;
  }

  /** A heap that is all resident from the start, as if the job had filled it. */
  public ChildJvm fullHeap(int megabytes) {
    return options("-Xms" + megabytes + "m", "-Xmx" + megabytes + "m", "-XX:+AlwaysPreTouch");
  }

  /** Runs a bash command such as {@code ulimit} first, in the child's empty working folder. */
  public ChildJvm after(String command) {
    setUp = command;
    return this;
  }

  /**
   * The same for commands that mount. Skips the test where a process cannot have its own mounts.
   */
  public ChildJvm afterMounting(String command) throws Exception {
    assumeTrue(
        new ProcessBuilder("bash", "-c", "unshare -rm true").start().waitFor() == 0,
        "needs a mount namespace");
    launcher.addAll(Arrays.asList("unshare", "-rm"));
    return after(command);
  }

  public ChildJvm firstOnClassPath(File folder) {
    classPath = folder + File.pathSeparator + classPath;
    return this;
  }

  /** Asserts that the scenario passes and that its JVM then ends by itself. */
  public void run(Scenario scenario) throws Exception {
    File folder = MapRun.newFolder();
    File output = new File(folder, "output.txt");
    Process child =
        command(scenario)
            .directory(folder)
            .redirectErrorStream(true)
            .redirectOutput(output)
            .start();
    try {
      boolean ended = child.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES);
      String printed = FileUtils.readFileToString(output, UTF_8);
      System.err.print(printed);
      assertThat(ended && child.exitValue() == 0)
          .withFailMessage("The child JVM %s:%n%s", ended ? "failed" : "hung", tail(printed))
          .isTrue();
      JniWarnings.assertNoneIn(printed);
    } finally {
      child.destroyForcibly().waitFor();
      FileUtils.deleteQuietly(folder);
    }
  }

  /** For a caller that starts and ends the process itself. */
  public ProcessBuilder command(Scenario scenario) {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(Arrays.asList("bash", "-c", setUp + " && exec \"$@\"", "bash"));
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(options);
    command.add(ChildJvm.class.getName());
    command.add(Base64.getEncoder().encodeToString(SerializationUtils.serialize(scenario)));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", classPath);
    // As in a YARN container.
    builder.environment().put("MALLOC_ARENA_MAX", "4");
    return builder;
  }

  public static void main(String[] args) throws Exception {
    SerializationUtils.<Scenario>deserialize(Base64.getDecoder().decode(args[0])).run();
  }

  private static String tail(String text) {
    return text.substring(Math.max(0, text.length() - 5000));
  }
}
