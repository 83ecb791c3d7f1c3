package io.spillway.tools.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.spillway.tools.cli.OwnJar;
import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * The user's program. Each run gets a JVM of its own, so that it may call {@code System.exit} and
 * inherits neither static state nor warm code from another run.
 */
final class Driver {
  static final String PLACEHOLDER = "{out}";

  private static final int PROGRESS_MILLIS = 500;

  /** Options that shape a JVM, less those that claim a port or a log file. */
  private static final String INHERITED_OPTIONS =
      "(?s)(?!-Xrunjdwp|-Dcom\\.sun\\.management\\.jmxremote|-Xlog|-XX:.?Log)"
          + "(-X|-D|--add-|--enable-).*";

  final List<String> words;
  private final Configuration conf;
  private final Progress progress;

  /** Takes the arguments of {@code hadoop jar}. */
  Driver(List<String> words, Request request, Configuration conf, Progress progress)
      throws ToolException {
    if (words.isEmpty()) {
      throw new ToolException("compare needs the job's jar and arguments; --help shows how");
    }
    if (!new File(words.get(0)).isFile()) {
      throw new ToolException(words.get(0) + " is not a jar on this machine");
    }
    if (request.files && words.stream().skip(1).noneMatch(word -> word.contains(PLACEHOLDER))) {
      throw new ToolException(
          "write "
              + PLACEHOLDER
              + " in the job's arguments in place of its output folder; if it has none, use --only-inputs");
    }
    this.words = words;
    this.conf = conf;
    this.progress = progress;
  }

  Run run(String name, Setup setup, RunFolder folder, String output)
      throws IOException, InterruptedException, ToolException {
    prepare(folder, setup);
    ProcessBuilder builder = new ProcessBuilder(command(folder, output));
    builder.environment().put("CLASSPATH", classPath(folder));
    builder.redirectErrorStream(true).redirectOutput(folder.log().toFile());
    Process process = builder.start();
    Thread stopper = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(stopper);
    try {
      process.getOutputStream().close();
      while (!process.waitFor(PROGRESS_MILLIS, MILLISECONDS)) {
        showProgress(folder.jobs());
      }
    } finally {
      process.destroy();
    }
    Runtime.getRuntime().removeShutdownHook(stopper);

    List<JobFigures> jobs = folder.jobs();
    DriverLog log = new DriverLog(folder.log());
    String problem = problem(process.exitValue(), jobs, log);
    if (problem != null) {
      throw new ToolException(
          "in run " + name + ", " + Texts.printable(problem) + "\nIts log is " + folder.log());
    }
    return new Run(name, jobs, new ArrayList<>(log.fallbackReasons));
  }

  /** Null if the run succeeded. A driver may well ignore a failed job, so both are checked. */
  private static String problem(int exitStatus, List<JobFigures> jobs, DriverLog log) {
    for (JobFigures job : jobs) {
      if (job.finished && !job.succeeded) {
        String diagnostics = job.failure == null ? "" : " (" + job.failure.trim() + ")";
        return "job \"" + job.name + "\" failed: " + log.likelyTaskFailure() + diagnostics;
      }
    }
    if (exitStatus != 0) {
      return "the driver exited with status " + exitStatus + ": " + log.likelyCause();
    }
    for (JobFigures job : jobs) {
      if (!job.finished) {
        return "the driver exited without waiting for " + job.id;
      }
    }
    return jobs.isEmpty() ? "the driver ran no MapReduce job: " + log.likelyCause() : null;
  }

  private void showProgress(List<JobFigures> jobs) {
    for (int i = 0; i < jobs.size(); i++) {
      JobFigures job = jobs.get(i);
      if (!job.finished) {
        progress.update(
            Texts.format(
                "  job %d, %s: map %d%%, reduce %d%%",
                i + 1, job.name, job.mapPercent, job.reducePercent));
        return;
      }
    }
  }

  private void prepare(RunFolder folder, Setup setup) throws IOException {
    Path services = Files.createDirectories(folder.path.resolve("META-INF/services"));
    Files.write(
        services.resolve(ClientProtocolProvider.class.getName()),
        WatchingProvider.class.getName().getBytes(UTF_8));
    folder.write(setup);
    try (OutputStream out = Files.newOutputStream(folder.path.resolve(RunFolder.SETTINGS))) {
      settingsBeyondTheSite().writeXml(out);
    }
  }

  private Configuration settingsBeyondTheSite() {
    Configuration site = new JobConf();
    Configuration added = new Configuration(false);
    for (Map.Entry<String, String> setting : conf) {
      if (!setting.getValue().equals(site.getRaw(setting.getKey()))) {
        added.set(setting.getKey(), setting.getValue());
      }
    }
    return added;
  }

  private List<String> command(RunFolder folder, String output) {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.matches(INHERITED_OPTIONS))
        .forEach(command::add);
    command.addAll(Arrays.asList(DriverMain.class.getName(), folder.path.toString(), words.get(0)));
    words.stream().skip(1).forEach(word -> command.add(word.replace(PLACEHOLDER, output)));
    return command;
  }

  /** The run's folder is first, so that Hadoop tries {@link WatchingProvider} first. */
  private String classPath(RunFolder folder) throws IOException {
    List<String> entries = new ArrayList<>();
    entries.add(folder.path.toString());
    String ownJar = OwnJar.path();
    if (ownJar != null) {
      entries.add(ownJar);
    }
    entries.add(System.getProperty("java.class.path"));
    URL[] libJars = GenericOptionsParser.getLibJars(conf);
    for (URL jar : libJars == null ? new URL[0] : libJars) {
      entries.add(new File(URI.create(jar.toString())).getPath());
    }
    return String.join(File.pathSeparator, entries);
  }
}
