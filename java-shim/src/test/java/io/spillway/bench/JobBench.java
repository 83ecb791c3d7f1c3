package io.spillway.bench;

import static io.spillway.bench.Contestant.SPILLWAY;
import static io.spillway.bench.Contestant.STOCK;
import static io.spillway.bench.Report.format;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.cluster.Jars;
import io.spillway.cluster.YarnCluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.cli.ParseException;
import org.apache.commons.io.IOUtils;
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

/**
 * {@code scripts/bench --jobs}: Hadoop's example jobs, whole, on a YARN cluster on this machine.
 */
final class JobBench {
  private static final List<String> EXAMPLES = Arrays.asList("wordcount", "terasort");
  private static final List<String> FIGURES =
      Arrays.asList("map_phase_s", "map_cpu_s", "reduce_phase_s", "total_s");
  private static final long TEXT_BYTES_PER_MAP = 128_000_000;
  private static final long TERASORT_RECORDS = 5_000_000;
  private static final int MASTER_MEGABYTES = 768;
  private static final Path OUTPUT = new Path("/output");

  private final Options options;
  private final YarnCluster cluster;
  private final FileSystem hdfs;

  private JobBench(Options options, YarnCluster cluster) throws IOException {
    this.options = options;
    this.cluster = cluster;
    hdfs = FileSystem.get(cluster.conf());
  }

  static void run(Options options) throws IOException, InterruptedException, ParseException {
    List<String> examples = options.workloads().isEmpty() ? EXAMPLES : options.workloads();
    if (!EXAMPLES.containsAll(examples)) {
      throw new ParseException("With --jobs, choose from " + EXAMPLES);
    }
    System.out.println(
        Machine.describe() + "; medians of " + options.runs + "; scale " + options.scale);
    List<String> rows = new ArrayList<>();
    addRow(rows, "job\tcontestant\t" + String.join("\t", FIGURES));
    // About one task for each core, and room for the master on either node.
    int nodeMegabytes =
        1024 * Math.max(1, Runtime.getRuntime().availableProcessors() / 2) + MASTER_MEGABYTES;
    Files.createDirectories(options.out.resolve("logs"));
    try (YarnCluster cluster =
        new YarnCluster(
            Options.SCRATCH.resolve("cluster"),
            nodeMegabytes,
            String.join(" ", options.values("jvm")))) {
      for (String example : examples) {
        report(new JobBench(options, cluster).measure(example), rows);
        Files.write(options.out.resolve("jobs.tsv"), rows);
      }
    }
    System.out.println("Wrote " + options.out.resolve("jobs.tsv"));
  }

  private static void report(Result result, List<String> rows) {
    String[] lines = {STOCK.id(), SPILLWAY.id(), "ratio"};
    for (String figure : FIGURES) {
      lines[0] += format("\t%.1f", result.median(STOCK, figure));
      lines[1] += format("\t%.1f", result.median(SPILLWAY, figure));
      lines[2] += format("\t%.2f", result.stockOverOurs(figure));
    }
    Arrays.stream(lines).forEach(line -> addRow(rows, result.workload.name + "\t" + line));
  }

  private static void addRow(List<String> rows, String row) {
    rows.add(row);
    System.out.printf("%-11s%-11s%16s%16s%16s%16s%n", (Object[]) row.split("\t", -1));
  }

  private Result measure(String example) throws IOException, InterruptedException {
    Path input = new Path("/" + example);
    if (example.equals("terasort")) {
      runExample(
          "teragen", STOCK, Long.toString(options.scaled(TERASORT_RECORDS)), input.toString());
    } else {
      writeText(input);
    }
    Result result = new Result(new Workload(example, example));
    long stockChecksum = 0;
    for (int run = 0; run < options.runs; run++) {
      for (Contestant contestant : Arrays.asList(STOCK, SPILLWAY)) {
        Job job = runExample(example, contestant, input.toString(), OUTPUT.toString());
        result.add(contestant, figures(job, contestant));
        if (run == 0 && !options.has("no-check")) {
          if (contestant == STOCK) {
            stockChecksum = outputChecksum();
          } else if (outputChecksum() != stockChecksum) {
            throw new IOException("The output of " + example + " differs from stock's");
          }
        }
        hdfs.delete(OUTPUT, true);
      }
    }
    hdfs.delete(input, true);
    return result;
  }

  /** The same text for each of two maps. */
  private void writeText(Path folder) throws IOException {
    long bytes = options.scaled(TEXT_BYTES_PER_MAP);
    List<java.nio.file.Path> text = Bench.text(options, bytes);
    for (String map : Arrays.asList("a", "b")) {
      try (OutputStream out = hdfs.create(new Path(folder, map))) {
        long left = bytes;
        for (int file = 0; left > 0; file++) {
          try (InputStream in = Files.newInputStream(text.get(file % text.size()))) {
            left -= IOUtils.copyLarge(in, out, 0, left);
          }
        }
      }
    }
  }

  private Job runExample(String example, Contestant contestant, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(example);
    command.addAll(Arrays.asList("-conf", cluster.siteFile().toString()));
    if (contestant == SPILLWAY) {
      command.addAll(Arrays.asList("-libjars", Jars.spillway().toString()));
    }
    command.add("-D" + MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR + "=" + contestant.collector);
    command.add("-Dspillway.mode=strict");
    command.add("-D" + MRJobConfig.NUM_REDUCES + "=2");
    // Reducers start after the last map, so that the phases can be told apart.
    command.add("-D" + MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART + "=1");
    command.add("-D" + MRJobConfig.MR_AM_VMEM_MB + "=" + MASTER_MEGABYTES);
    command.add("-D" + MRJobConfig.MR_AM_COMMAND_OPTS + "=-Xmx400m");
    options.settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.addAll(Arrays.asList(arguments));
    java.nio.file.Path log =
        options.out.resolve("logs/job-" + example + "-" + contestant.id() + ".log");
    int status =
        YarnCluster.client(ExampleDriver.class, command)
            .redirectOutput(log.toFile())
            .start()
            .waitFor();
    Matcher id =
        Pattern.compile("Running job: (\\S+)").matcher(new String(Files.readAllBytes(log), UTF_8));
    if (status != 0 || !id.find()) {
      throw new IOException(example + " failed: see " + log);
    }
    return new Cluster(cluster.conf()).getJob(JobID.forName(id.group(1)));
  }

  private static Properties figures(Job job, Contestant contestant)
      throws IOException, InterruptedException {
    TaskReport[] maps = job.getTaskReports(TaskType.MAP);
    long nativeTasks = job.getCounters().findCounter("Spillway", "NATIVE_TASKS").getValue();
    if (nativeTasks != (contestant == SPILLWAY ? maps.length : 0)) {
      throw new IOException(
          nativeTasks + " of " + maps.length + " maps ran natively for " + contestant.title);
    }
    long[] milliseconds = {
      span(maps),
      Arrays.stream(maps)
          .mapToLong(
              map -> map.getTaskCounters().findCounter(TaskCounter.CPU_MILLISECONDS).getValue())
          .sum(),
      span(job.getTaskReports(TaskType.REDUCE)),
      job.getFinishTime() - job.getStartTime()
    };
    Properties figures = new Properties();
    for (int i = 0; i < milliseconds.length; i++) {
      figures.setProperty(FIGURES.get(i), Double.toString(milliseconds[i] / 1e3));
    }
    return figures;
  }

  private static long span(TaskReport[] tasks) {
    return Arrays.stream(tasks).mapToLong(TaskReport::getFinishTime).max().orElse(0)
        - Arrays.stream(tasks).mapToLong(TaskReport::getStartTime).min().orElse(0);
  }

  /** Of all parts joined, since TeraSort draws the borders between them anew each time. */
  private long outputChecksum() throws IOException {
    CheckedOutputStream sum = new CheckedOutputStream(new NullOutputStream(), new CRC32());
    for (FileStatus part : hdfs.globStatus(new Path(OUTPUT, "part-*"))) {
      try (InputStream in = hdfs.open(part.getPath())) {
        IOUtils.copyLarge(in, sum);
      }
    }
    return sum.getChecksum().getValue();
  }
}
