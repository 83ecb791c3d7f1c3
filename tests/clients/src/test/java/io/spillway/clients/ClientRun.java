package io.spillway.clients;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What {@link ClientMain} left. Each run has a JVM of its own, so that none warms up another. */
final class ClientRun {
  private final Path folder;
  private final Map<String, List<String>> logs = new HashMap<>();
  private final Map<String, Double> cpuSeconds = new HashMap<>();

  ClientRun(Client client, Path tables, Path folder, String... settings)
      throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder);
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(Arrays.asList("-Xmx820m", "-Djava.io.tmpdir=" + folder));
    command.addAll(Arrays.asList("-cp", System.getProperty("java.class.path")));
    command.addAll(
        Arrays.asList(ClientMain.class.getName(), client.getClass().getName(), tables.toString()));
    command.addAll(Arrays.asList(settings));
    Path log = folder.resolve("log");
    Process jvm =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(jvm.waitFor(1, TimeUnit.HOURS)).as("the client ended; see %s", log).isTrue();
    } finally {
      jvm.destroyForcibly();
    }
    assertThat(jvm.exitValue()).as("the client's exit status; see %s", log).isZero();
    split(Files.readAllLines(log));
  }

  private void split(List<String> log) {
    List<String> lines = new ArrayList<>();
    for (String line : log) {
      assertThat(line).doesNotContain(NoNetwork.REFUSED);
      lines.add(line);
      if (line.startsWith(ClientMain.DONE)) {
        String[] words = line.split(" ", -1);
        logs.put(words[1], lines);
        cpuSeconds.put(words[1], Double.valueOf(words[2]));
        lines = new ArrayList<>();
      }
    }
  }

  double cpuSeconds(Query query) {
    return cpuSeconds.get(query.name);
  }

  List<String> logLines(Query query, String containing) {
    return logs.get(query.name).stream()
        .filter(line -> line.contains(containing))
        .collect(toList());
  }

  /** The rows of all reducers: in their order if the query has one, and otherwise sorted. */
  List<String> result(Query query) throws IOException {
    List<String> rows = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder.resolve(query.name))) {
      for (Path file : files.sorted().collect(toList())) {
        if (Character.isLetterOrDigit(file.getFileName().toString().charAt(0))) {
          rows.addAll(Files.readAllLines(file));
        }
      }
    }
    if (!query.ordered) {
      Collections.sort(rows);
    }
    return rows;
  }
}
