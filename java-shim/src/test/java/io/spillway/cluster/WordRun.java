package io.spillway.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.reduce.ReduceTaskFixture;
import io.spillway.testing.Confs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringTokenizer;
import java.util.UUID;
import java.util.jar.Manifest;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * One {@link WordJob} on a cluster, with both sides of Spillway, and the counts that it must arrive
 * at.
 */
final class WordRun {
  final YarnCluster cluster;
  final Job job;
  final Configuration conf;
  final FileSystem hdfs;

  private final Path folder = new Path("/jobs/" + UUID.randomUUID());
  private final Map<String, Integer> expected = new HashMap<>();
  private int maps;

  /** {@code options} are Hadoop's generic ones, as on a command line. */
  WordRun(java.nio.file.Path scratch, Class<? extends CompressionCodec> codec, String... options)
      throws IOException, InterruptedException {
    this(YarnCluster.shared(), scratch, codec, options);
  }

  WordRun(
      YarnCluster cluster,
      java.nio.file.Path scratch,
      Class<? extends CompressionCodec> codec,
      String... options)
      throws IOException, InterruptedException {
    this.cluster = cluster;
    JobConf settings = cluster.conf();
    settings.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, Confs.SPILLWAY);
    settings.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, ReduceTaskFixture.SPILLWAY);
    settings.set(Confs.MODE, "strict");
    settings.setInt(MRJobConfig.IO_SORT_MB, 1);
    settings.setMapOutputCompressorClass(codec);
    settings.setMaxMapAttempts(1);
    settings.setMaxReduceAttempts(1);
    // Reducers then fetch many segments over one connection.
    settings.setFloat(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, 1);
    job = Job.getInstance(new GenericOptionsParser(settings, options).getConfiguration());
    conf = job.getConfiguration();
    hdfs = FileSystem.get(conf);
    job.setJar(
        Jars.write(scratch.resolve("words.jar"), new Manifest(), WordJob.class, CrowdedJob.class)
            .toString());
    job.setMapperClass(WordJob.Words.class);
    job.setReducerClass(WordJob.Sum.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(folder, "in"));
    FileOutputFormat.setOutputPath(job, new Path(folder, "out"));
  }

  /** Enough distinct words to fill the buffer several times. */
  static String manyWords(long seed) {
    StringBuilder text = new StringBuilder();
    new SplittableRandom(seed)
        .ints(200_000, 0, 150_000)
        .forEach(n -> text.append("word").append(n).append('\n'));
    return text.toString();
  }

  /** Has tasks find Spillway's jar in a framework archive on HDFS. */
  void useFramework(java.nio.file.Path archive) throws IOException {
    Path framework = hdfs.makeQualified(new Path(folder, "framework.zip"));
    hdfs.copyFromLocalFile(new Path(Jars.addSpillway(archive).toUri()), framework);
    conf.set(MRJobConfig.MAPREDUCE_APPLICATION_FRAMEWORK_PATH, framework + "#framework");
    String classPath = MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH;
    conf.set(classPath, conf.get(classPath) + ",$PWD/framework/lib/*");
  }

  /** Adds one map task for each text. */
  void addMaps(String... texts) throws IOException {
    for (String text : texts) {
      try (OutputStream out = hdfs.create(new Path(folder, "in/" + maps++))) {
        out.write(text.getBytes(UTF_8));
      }
      for (StringTokenizer words = new StringTokenizer(text); words.hasMoreTokens(); ) {
        expected.merge(words.nextToken(), 1, Integer::sum);
      }
    }
  }

  /** Waits for the job, which must give the right counts, each reducer's in the given order. */
  void assertRightCounts(Comparator<String> order) throws Exception {
    assertThat(job.waitForCompletion(false)).as("%s", failure()).isTrue();
    Map<String, Integer> counts = new HashMap<>();
    for (FileStatus part : hdfs.globStatus(new Path(folder, "out/part-*"))) {
      List<String> words = new ArrayList<>();
      try (InputStream in = hdfs.open(part.getPath())) {
        for (String line : IOUtils.readLines(in, UTF_8)) {
          String[] fields = line.split("\t", 2);
          words.add(fields[0]);
          assertThat(counts.put(fields[0], Integer.valueOf(fields[1]))).as(fields[0]).isNull();
        }
      }
      assertThat(words).isSortedAccordingTo(order);
    }
    assertThat(counts).isEqualTo(expected);
    if (ReduceTaskFixture.SPILLWAY.equals(conf.get(MRConfig.SHUFFLE_CONSUMER_PLUGIN))) {
      assertThat(spillwayCounter("NATIVE_REDUCE_TASKS")).isEqualTo(job.getNumReduceTasks());
    }
    assertThat(logLines("WARNING in native method")).isEmpty();
  }

  /** Waits until an attempt has reached {@link WordJob#WAIT}. */
  TaskAttemptID waitingAttempt() throws Exception {
    // Other jobs on the cluster leave their marks in the same folder.
    String ofThisJob = job.getJobID().toString().replace("job", "attempt") + "_*";
    while (!job.isComplete()) {
      FileStatus[] marks = hdfs.globStatus(new Path(WordJob.WAITING_FOLDER, ofThisJob));
      if (marks.length > 0) {
        return TaskAttemptID.forName(marks[0].getPath().getName());
      }
      Thread.sleep(200);
    }
    throw new AssertionError("The job ended early: " + failure());
  }

  String failure() throws IOException, InterruptedException {
    List<String> lines = logLines("memory limit");
    lines.addAll(logLines("Exception"));
    return job.getStatus().getFailureInfo() + String.join("\n", lines);
  }

  long counter(Enum<?> name) throws IOException {
    return job.getCounters().findCounter(name).getValue();
  }

  long spillwayCounter(String name) throws IOException {
    return job.getCounters().findCounter("Spillway", name).getValue();
  }

  /** The lines of all containers' logs that contain {@code text}. */
  List<String> logLines(String text) throws IOException {
    List<String> lines = new ArrayList<>();
    for (java.nio.file.Path log : cluster.logs(job.getJobID())) {
      Files.readAllLines(log).stream().filter(line -> line.contains(text)).forEach(lines::add);
    }
    return lines;
  }
}
