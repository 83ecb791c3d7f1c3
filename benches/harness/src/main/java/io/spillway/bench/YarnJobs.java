package io.spillway.bench;

import static io.spillway.bench.Contestant.STOCK;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.cluster.YarnCluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.ExampleDriver;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils.NullOutputStream;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Hadoop's example jobs, whole, on a YARN cluster on this machine. */
final class YarnJobs implements AutoCloseable {
  private static final int MASTER_MEGABYTES = 768;
  private static final int COPY_BYTES = 1 << 16;
  private static final Path INPUT = new Path("/input");
  private static final Path OUTPUT = new Path("/output");

  private final Options options;
  private final List<java.nio.file.Path> text;
  private final YarnCluster cluster;
  private final FileSystem hdfs;

  YarnJobs(Options options, List<java.nio.file.Path> text)
      throws IOException, InterruptedException {
    this.options = options;
    this.text = text;
    // About one task for each core, and room for the master on either node.
    int nodeMegabytes =
        1024 * Math.max(1, Runtime.getRuntime().availableProcessors() / 2) + MASTER_MEGABYTES;
    List<String> flags = new ArrayList<>(options.plugins.libraryFlags(STOCK));
    flags.addAll(options.values("jvm"));
    // The tests measure containers far more often than a real cluster does.
    Configuration site = new Configuration(false);
    site.setInt(
        YarnConfiguration.NM_CONTAINER_MON_INTERVAL_MS,
        YarnConfiguration.DEFAULT_NM_RESOURCE_MON_INTERVAL_MS);
    cluster =
        new YarnCluster(
            Options.SCRATCH.resolve("cluster"), nodeMegabytes, String.join(" ", flags), site);
    hdfs = FileSystem.get(cluster.conf());
  }

  /** Writes the input of the example that the workload is named after. */
  Runner runner(Workload workload) throws IOException, InterruptedException {
    Example example = new Example(workload);
    long size = options.scaled(workload.size);
    if (workload.readsText()) {
      writeText(size);
      return example;
    }
    try {
      example.submit("teragen", STOCK, Long.toString(size), INPUT.toString());
      return example;
    } catch (Runner.NoResult e) {
      throw new IOException("teragen failed: see " + example.log(STOCK), e);
    }
  }

  @Override
  public void close() {
    cluster.close();
  }

  private void writeText(long bytes) throws IOException {
    try (OutputStream out = hdfs.create(new Path(INPUT, "text"))) {
      long left = bytes;
      for (int file = 0; left > 0; file++) {
        try (InputStream in = Files.newInputStream(text.get(file % text.size()))) {
          left -= IOUtils.copyLarge(in, out, 0, left, new byte[COPY_BYTES]);
        }
      }
    }
  }

  private final class Example implements Runner {
    private final Workload workload;

    Example(Workload workload) {
      this.workload = workload;
    }

    @Override
    public Properties run(Contestant contestant, boolean check, long timeoutSeconds)
        throws IOException, InterruptedException, NoResult {
      try {
        Job job = submit(workload.name, contestant, INPUT.toString(), OUTPUT.toString());
        Properties figures = figures(job, options.plugins.shuffles(contestant));
        if (check) {
          figures.setProperty("digest", Long.toString(outputChecksum()));
        }
        return figures;
      } finally {
        hdfs.delete(OUTPUT, true);
      }
    }

    @Override
    public java.nio.file.Path log(Contestant contestant) {
      return options.out.resolve("logs/job-" + workload.name + "-" + contestant.id() + ".log");
    }

    @Override
    public void close() throws IOException {
      hdfs.delete(INPUT, true);
    }

    Job submit(String program, Contestant contestant, String... arguments)
        throws IOException, InterruptedException, NoResult {
      List<String> command = new ArrayList<>();
      command.addAll(Arrays.asList(program, "-conf", cluster.siteFile().toString()));
      if (contestant.usesSpillway()) {
        command.addAll(Arrays.asList("-libjars", options.plugins.jar(contestant).toString()));
      }
      Map<String, String> settings = options.plugins.settings(Kind.YARN_JOB, contestant);
      settings.put("spillway.mode", "strict");
      settings.put(MRJobConfig.NUM_REDUCES, "2");
      // Reducers start after the last map, so that the phases can be told apart.
      settings.put(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, "1");
      settings.put(MRJobConfig.MR_AM_VMEM_MB, Integer.toString(MASTER_MEGABYTES));
      settings.put(MRJobConfig.MR_AM_COMMAND_OPTS, "-Xmx400m");
      settings.putAll(options.settings);
      settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
      command.addAll(Arrays.asList(arguments));
      int status =
          YarnCluster.client(ExampleDriver.class, command)
              .redirectOutput(log(contestant).toFile())
              .start()
              .waitFor();
      String log = new String(Files.readAllBytes(log(contestant)), UTF_8);
      Matcher id = Pattern.compile("Running job: (\\S+)").matcher(log);
      if (status != 0 || !id.find()) {
        throw new NoResult("fails");
      }
      return new Cluster(cluster.conf()).getJob(JobID.forName(id.group(1)));
    }
  }

  private static Properties figures(Job job, boolean bothSides)
      throws IOException, InterruptedException {
    TaskReport[] maps = job.getTaskReports(TaskType.MAP);
    TaskReport[] reducers = job.getTaskReports(TaskType.REDUCE);
    boolean allNative =
        counter(job, "NATIVE_TASKS") == maps.length
            && counter(job, "NATIVE_REDUCE_TASKS") == (bothSides ? reducers.length : 0);
    Properties figures = new Properties();
    figures.setProperty("native", allNative ? "1" : "0");
    putSeconds(figures, "wall", job.getFinishTime() - job.getStartTime());
    putSeconds(figures, "cpu", cpuMillis(maps) + cpuMillis(reducers));
    putSeconds(figures, "map_wall", spanMillis(maps));
    putSeconds(figures, "map_cpu", cpuMillis(maps));
    putSeconds(figures, "reduce_wall", spanMillis(reducers));
    putSeconds(figures, "reduce_cpu", cpuMillis(reducers));
    return figures;
  }

  private static long counter(Job job, String name) throws IOException {
    return job.getCounters().findCounter("Spillway", name).getValue();
  }

  private static void putSeconds(Properties figures, String name, long millis) {
    figures.setProperty(name, Double.toString((double) millis / 1e3));
  }

  private static long cpuMillis(TaskReport[] tasks) {
    return Arrays.stream(tasks)
        .mapToLong(
            task -> task.getTaskCounters().findCounter(TaskCounter.CPU_MILLISECONDS).getValue())
        .sum();
  }

  private static long spanMillis(TaskReport[] tasks) {
    return Arrays.stream(tasks).mapToLong(TaskReport::getFinishTime).max().orElse(0)
        - Arrays.stream(tasks).mapToLong(TaskReport::getStartTime).min().orElse(0);
  }

  /** Of all parts joined, since TeraSort draws the borders between them anew each time. */
  private long outputChecksum() throws IOException {
    CheckedOutputStream sum = new CheckedOutputStream(new NullOutputStream(), new CRC32());
    for (FileStatus part : hdfs.globStatus(new Path(OUTPUT, "part-*"))) {
      try (InputStream in = hdfs.open(part.getPath())) {
        IOUtils.copy(in, sum, COPY_BYTES);
      }
    }
    return sum.getChecksum().getValue();
  }
}
