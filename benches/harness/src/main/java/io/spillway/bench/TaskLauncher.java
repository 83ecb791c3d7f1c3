package io.spillway.bench;

import static io.spillway.bench.Contestant.FLOOR;
import static io.spillway.bench.Contestant.NATIVETASK;
import static io.spillway.bench.Contestant.SPILLWAY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.spillway.reduce.ShuffleServer;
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

/** Runs a workload as a {@link TimedTask}, in a fresh JVM each time. */
final class TaskLauncher implements Runner {
  private static final Path LOCAL_FOLDER = Options.SCRATCH.resolve("local");

  private final Options options;
  private final Kind kind;
  private final Workload workload;
  private final List<Path> text;

  /** Holds the map outputs that all runs of a reduce workload fetch. */
  private final Path input;

  /** The same records in order, for the floor. */
  private final Path merged;

  TaskLauncher(Options options, Kind kind, Workload workload, List<Path> text) throws IOException {
    this.options = options;
    this.kind = kind;
    this.workload = workload;
    this.text = text;
    input = Options.SCRATCH.resolve("input/" + workload.name);
    merged = input.resolve("merged");
    close();
  }

  @Override
  public Path log(Contestant contestant) {
    return options.log(workload, contestant);
  }

  @Override
  public Properties run(Contestant contestant, boolean check, long timeoutSeconds)
      throws IOException, InterruptedException, NoResult {
    prepareInput(contestant);
    Map<String, String> settings = settings(kind, contestant, check);
    if (kind == Kind.REDUCE
        && check
        && contestant == SPILLWAY
        && options.contestants.contains(FLOOR)) {
      settings.put(ShuffleProbe.WRITES_MERGED, "true");
    }
    // The server is in this process, as a NodeManager's is outside the task.
    try (ShuffleServer server =
        workload.overHttp ? new ShuffleServer(map -> MapOutputs.file(input, map).toFile()) : null) {
      if (server != null) {
        int maps = Integer.parseInt(settings.get(TimedTask.MAPS));
        settings.put(
            TimedReduce.NODES,
            server.addresses(maps, 1).values().stream().distinct().collect(joining(",")));
      }
      return launch(contestant, settings, timeoutSeconds);
    } finally {
      if (contestant == FLOOR) {
        Files.deleteIfExists(merged);
      }
    }
  }

  String shellCommand(Contestant contestant) throws IOException, InterruptedException {
    try {
      prepareInput(contestant);
    } catch (NoResult e) {
      throw new IOException("Cannot make the input: see " + log(SPILLWAY), e);
    }
    return command(contestant, settings(kind, contestant, false)).stream()
        .map(word -> word.matches("[\\w./:=,+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(joining(" "));
  }

  @Override
  public void close() throws IOException {
    FileUtil.fullyDelete(input.toFile());
  }

  /** Spillway makes the input, since stock would take longer than all the timed runs. */
  private void prepareInput(Contestant contestant)
      throws IOException, InterruptedException, NoResult {
    if (kind == Kind.REDUCE && !Files.exists(input)) {
      Map<String, String> settings = settings(Kind.MAP, SPILLWAY, false);
      MapOutputs.askFor(settings);
      launch(SPILLWAY, settings, Race.TIMEOUT_SECONDS);
    }
    if (kind == Kind.REDUCE && contestant == FLOOR && !Files.exists(merged)) {
      Map<String, String> settings = settings(kind, SPILLWAY, true);
      settings.put(ShuffleProbe.WRITES_MERGED, "true");
      launch(SPILLWAY, settings, Race.TIMEOUT_SECONDS);
    }
  }

  private Properties launch(
      Contestant contestant, Map<String, String> settings, long timeoutSeconds)
      throws IOException, InterruptedException, NoResult {
    Path figures = Files.createDirectories(LOCAL_FOLDER).resolve("figures");
    ProcessBuilder builder =
        new ProcessBuilder(command(contestant, settings))
            .redirectOutput(figures.toFile())
            .redirectError(
                options.has("log") ? Redirect.INHERIT : Redirect.to(log(contestant).toFile()));
    // Containers inherit this from Hadoop's scripts.
    builder.environment().putIfAbsent("MALLOC_ARENA_MAX", "4");
    long start = System.nanoTime();
    Process task = builder.start();
    try {
      if (!task.waitFor(timeoutSeconds, TimeUnit.SECONDS)) {
        throw new NoResult("hangs");
      }
      if (task.exitValue() != 0) {
        throw new NoResult(task.exitValue() == TimedTask.REFUSED ? "refuses" : "fails");
      }
      Properties printed = new Properties();
      // This stands for a whole job, which cannot time its JVM's start and exit.
      printed.setProperty("wall", Double.toString((System.nanoTime() - start) / 1e9));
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

  private Map<String, String> settings(Kind task, Contestant contestant, boolean check) {
    Map<String, String> settings = new LinkedHashMap<>(workload.settings);
    settings.putAll(options.plugins.settings(task, contestant));
    settings.put(TimedTask.KIND, task.name());
    settings.put(TimedTask.SIZE, Long.toString(options.scaled(workload.size)));
    settings.put(TimedTask.CHECK, Boolean.toString(check));
    settings.put(Digest.CHECKS_ORDER, Boolean.toString(contestant != Contestant.STOCK));
    if (kind == Kind.REDUCE) {
      settings.put(MapOutputs.FOLDER, input.toString());
      settings.put(MergedRecords.FILE, merged.toString());
    }
    if (workload.readsText()) {
      settings.put(Mappers.TEXT_FILES, text.stream().map(Path::toString).collect(joining(",")));
    }
    settings.putAll(options.settings);
    return settings;
  }

  private List<String> command(Contestant contestant, Map<String, String> settings)
      throws IOException {
    List<String> command = new ArrayList<>();
    if (workload.oneCore) {
      command.addAll(Arrays.asList("taskset", "-c", Machine.firstAllowedCpu()));
    }
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(workload.heapFlags());
    command.add("-XX:ErrorFile=" + log(contestant) + ".crash");
    command.addAll(options.plugins.libraryFlags(contestant));
    command.addAll(options.values("jvm"));
    command.addAll(Arrays.asList("-cp", classPath(contestant)));
    command.addAll(Arrays.asList(TimedTask.class.getName(), LOCAL_FOLDER.toString()));
    settings.forEach((name, value) -> command.add(name + "=" + value));
    return command;
  }

  /** Hadoop first, as in a container, then the job's own jars. */
  private String classPath(Contestant contestant) {
    List<String> entries = new ArrayList<>();
    entries.add(System.getProperty("spillway.hadoop.classpath"));
    String[] harness = System.getProperty("java.class.path").split(File.pathSeparator, -1);
    for (String jar : harness) {
      if (workload.jars.stream().anyMatch(new File(jar).getName()::startsWith)) {
        entries.add(jar);
      }
    }
    if (contestant == NATIVETASK || contestant.usesSpillway()) {
      entries.add(options.plugins.jar(contestant).toString());
    }
    entries.add(harness[0]);
    return String.join(File.pathSeparator, entries);
  }
}
