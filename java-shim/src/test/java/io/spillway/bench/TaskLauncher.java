package io.spillway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Starts a {@link TimedTask} in a fresh JVM. */
final class TaskLauncher {
  /** A task that gave no figures. The message is the word that stands in their place. */
  static final class NoResult extends Exception {
    NoResult(String reason) {
      super(reason);
    }
  }

  private static final Path LOCAL_FOLDER = Options.SCRATCH.resolve("local");

  private final Options options;
  private final List<Path> text;

  TaskLauncher(Options options, List<Path> text) {
    this.options = options;
    this.text = text;
  }

  Path log(Workload workload, Contestant contestant) {
    return options.out.resolve("logs/" + workload.name + "-" + contestant.id() + ".log");
  }

  /** Returns the figures that the task printed. */
  Properties run(Workload workload, Contestant contestant, boolean check, long timeoutSeconds)
      throws IOException, InterruptedException, NoResult {
    Path log = log(workload, contestant);
    Files.createDirectories(log.getParent());
    Path figures = Files.createDirectories(LOCAL_FOLDER).resolve("figures");
    ProcessBuilder builder =
        new ProcessBuilder(command(workload, contestant, check))
            .redirectOutput(figures.toFile())
            .redirectError(options.has("log") ? Redirect.INHERIT : Redirect.to(log.toFile()));
    // Containers inherit this from Hadoop's scripts.
    builder.environment().putIfAbsent("MALLOC_ARENA_MAX", "4");
    Process task = builder.start();
    try {
      if (!task.waitFor(timeoutSeconds, TimeUnit.SECONDS)) {
        throw new NoResult("hangs");
      }
      if (task.exitValue() != 0) {
        throw new NoResult(task.exitValue() == TimedTask.REFUSED ? "refuses" : "fails");
      }
      Properties printed = new Properties();
      try (Reader in = Files.newBufferedReader(figures, UTF_8)) {
        printed.load(in);
      }
      return printed;
    } finally {
      task.destroyForcibly().waitFor();
      // Also drops the dirty pages, whose writing would slow the next contestant.
      FileUtil.fullyDelete(LOCAL_FOLDER.toFile());
    }
  }

  String shellCommand(Workload workload, Contestant contestant) throws IOException {
    return command(workload, contestant, false).stream()
        .map(word -> word.matches("[\\w./:=,+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(joining(" "));
  }

  private List<String> command(Workload workload, Contestant contestant, boolean check)
      throws IOException {
    List<String> command = new ArrayList<>();
    if (workload.oneCore) {
      command.addAll(Arrays.asList("taskset", "-c", firstAllowedCpu()));
    }
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Xmx" + workload.heapMegabytes + "m");
    command.add("-XX:ErrorFile=" + log(workload, contestant) + ".crash");
    Map<String, String> settings = new LinkedHashMap<>(workload.settings);
    if (contestant == Contestant.NATIVETASK) {
      command.add("-Djava.library.path=" + options.nativeTaskLibrary.getParent());
      settings.put(
          "nativetask.output.manager",
          "org.apache.hadoop.mapred.nativetask.util.LocalJobOutputFiles");
    }
    command.addAll(options.values("jvm"));
    command.addAll(Arrays.asList("-cp", classPath(workload, contestant)));
    command.addAll(Arrays.asList(TimedTask.class.getName(), LOCAL_FOLDER.toString()));
    settings.put(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, contestant.collector);
    settings.put(TimedTask.SIZE, Long.toString(options.scaled(workload.size)));
    settings.put(TimedTask.CHECK, Boolean.toString(check));
    if (workload.readsText()) {
      settings.put(Mappers.TEXT_FILES, text.stream().map(Path::toString).collect(joining(",")));
    }
    settings.putAll(options.settings);
    settings.forEach((name, value) -> command.add(name + "=" + value));
    return command;
  }

  /** Hadoop first, as in a container, then the job's own jars. */
  private String classPath(Workload workload, Contestant contestant) {
    List<String> entries = new ArrayList<>();
    entries.add(System.getProperty("spillway.hadoop.classpath"));
    for (String jar : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      String name = new File(jar).getName();
      // Avro is Hadoop's too, but the tests' own use of it takes it out of Maven's list for Hadoop.
      if (name.matches("avro-[0-9.]+jar") || workload.jars.stream().anyMatch(name::startsWith)) {
        entries.add(jar);
      }
    }
    if (contestant == Contestant.NATIVETASK) {
      entries.add(options.nativeTaskJar.toString());
    }
    if (contestant == Contestant.SPILLWAY) {
      entries.add(Options.ROOT.resolve("dist/spillway.jar").toString());
    }
    entries.add(Options.SCRATCH.resolve("classes").toString());
    return String.join(File.pathSeparator, entries);
  }

  private static String firstAllowedCpu() throws IOException {
    return Machine.procField("/proc/self/status", "Cpus_allowed_list").replaceFirst("\\D.*", "");
  }
}
