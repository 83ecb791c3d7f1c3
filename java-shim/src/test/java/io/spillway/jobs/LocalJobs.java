package io.spillway.jobs;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.CapturedLog;
import io.spillway.testing.Confs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Whole jobs on Hadoop's local runner, inside one folder. */
final class LocalJobs {
  /** Each input file is one map task. */
  static final int MAPS = 2;

  final File input;

  private final File folder;

  /** Runs a job with the given settings, writing to the given folder. */
  @FunctionalInterface
  interface Driver {
    void run(JobConf conf, String output) throws Exception;
  }

  LocalJobs(File folder) {
    this.folder = folder;
    input = new File(folder, "input");
  }

  void writeInput(int linesPerMap, Function<Random, String> lines) throws IOException {
    Random random = new Random(1);
    for (int map = 0; map < MAPS; map++) {
      FileUtils.writeLines(
          new File(input, "part" + map),
          "UTF-8",
          Stream.generate(() -> lines.apply(random)).limit(linesPerMap).collect(toList()));
    }
  }

  JobConf conf(String collector) {
    JobConf conf = new JobConf();
    conf.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, collector);
    conf.set(Confs.MODE, "strict");
    conf.set("hadoop.tmp.dir", new File(folder, "tmp").getPath());
    conf.set("mapreduce.jobtracker.staging.root.dir", new File(folder, "staging").getPath());
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 10);
    conf.setInt(Job.PROGRESS_MONITOR_POLL_INTERVAL_KEY, 10);
    conf.setInt(MRJobConfig.IO_SORT_MB, 1);
    conf.setNumReduceTasks(2);
    return conf;
  }

  /** Asserts that the job writes the same lines under both collectors. */
  void assertAsStock(Driver driver) throws Exception {
    assertThat(lines(runOnSpillway(driver)))
        .isNotEmpty()
        .isEqualTo(lines(run(Confs.STOCK, driver)));
  }

  File runOnSpillway(Driver driver) throws Exception {
    try (CapturedLog log = new CapturedLog()) {
      File output = run(Confs.SPILLWAY, driver);
      assertThat(log.containing("Spillway summary: ")).hasSizeGreaterThanOrEqualTo(MAPS);
      return output;
    }
  }

  File run(String collector, Driver driver) throws Exception {
    File output = new File(folder, "output-" + Integer.toHexString(collector.hashCode()));
    driver.run(conf(collector), output.getPath());
    return output;
  }

  /** Runs {@code job} over the input. */
  void complete(Job job, String output) throws Exception {
    FileInputFormat.setInputPaths(job, input.getPath());
    FileOutputFormat.setOutputPath(job, new Path(output));
    assertThat(job.waitForCompletion(false)).as("the job succeeded").isTrue();
  }

  static void runTool(JobConf conf, Class<? extends Tool> tool, String... args) throws Exception {
    assertThat(ToolRunner.run(conf, ReflectionUtils.newInstance(tool, null), args)).isZero();
  }

  static List<File> parts(File output) {
    return Arrays.stream(output.listFiles((parent, name) -> name.startsWith("part-")))
        .sorted()
        .collect(toList());
  }

  static List<String> lines(File output) throws IOException {
    List<String> lines = new ArrayList<>();
    for (File part : parts(output)) {
      lines.addAll(Files.readAllLines(part.toPath()));
    }
    return lines;
  }
}
