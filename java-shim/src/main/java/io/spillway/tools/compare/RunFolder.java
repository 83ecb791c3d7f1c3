package io.spillway.tools.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** The local folder through which compare and one run of the driver talk. */
final class RunFolder {
  /** On the driver's class path, and read there after the site's own files. */
  static final String SETTINGS = "spillway-compare.xml";

  private static final Gson GSON = new Gson();

  final Path path;

  RunFolder(Path path) {
    this.path = path;
  }

  Path log() {
    return path.resolve("driver.log");
  }

  void write(Setup setup) throws IOException {
    write("setup.json", setup);
  }

  void write(int job, JobFigures figures) throws IOException {
    write(jobFile(job), figures);
  }

  private void write(String name, Object value) throws IOException {
    Path draft = Files.write(path.resolve(name + ".new"), GSON.toJson(value).getBytes(UTF_8));
    Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }

  Setup setup() throws IOException {
    return read("setup.json", Setup.class);
  }

  /** The jobs so far, in the order in which they were submitted. */
  List<JobFigures> jobs() throws IOException {
    List<JobFigures> jobs = new ArrayList<>();
    while (Files.exists(path.resolve(jobFile(jobs.size())))) {
      jobs.add(read(jobFile(jobs.size()), JobFigures.class));
    }
    return jobs;
  }

  private <T> T read(String name, Class<T> type) throws IOException {
    return GSON.fromJson(new String(Files.readAllBytes(path.resolve(name)), UTF_8), type);
  }

  private static String jobFile(int job) {
    return "job-" + (job + 1) + ".json";
  }
}
