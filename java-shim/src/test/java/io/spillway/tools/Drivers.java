package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Iterator;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.SequenceFileInputFormat;
import org.apache.hadoop.mapred.SequenceFileOutputFormat;
import org.apache.hadoop.mapred.lib.InverseMapper;
import org.apache.hadoop.mapred.lib.LongSumReducer;
import org.apache.hadoop.mapred.lib.NullOutputFormat;
import org.apache.hadoop.mapred.lib.TokenCountMapper;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Drivers as people write them. Each takes an input and an output. */
final class Drivers {
  static final String AWKWARD_NAME = "<script>alert(1)</script> & \u009b2J";

  private Drivers() {}

  private static JobConf job(String name, String input, String output) {
    JobConf job = new JobConf();
    job.setJobName(name);
    org.apache.hadoop.mapred.FileInputFormat.setInputPaths(job, input);
    org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  private static JobConf wordCount(String name, String input, String output) {
    JobConf job = job(name, input, output);
    job.setMapperClass(TokenCountMapper.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    return job;
  }

  /** Counts words into a SequenceFile, then sorts them by count, where many tie. */
  public static final class CountThenRank {
    public static void main(String[] args) throws IOException {
      JobConf count = wordCount("count", args[0], args[1] + "/counts");
      count.setOutputFormat(SequenceFileOutputFormat.class);
      count.set("mapreduce.job.map.output.collector.class", "the.driver.chose.Another");
      JobClient.runJob(count);

      JobConf rank = job("rank", args[1] + "/counts", args[1] + "/ranks");
      rank.setInputFormat(SequenceFileInputFormat.class);
      rank.setMapperClass(InverseMapper.class);
      JobClient.runJob(rank);
      System.exit(0);
    }
  }

  /** Its result is the first position of each word only if equal keys keep their order. */
  public static final class DependsOnTieOrder extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<Text, LongWritable, Text, LongWritable> {
    @Override
    public void reduce(
        Text line,
        Iterator<LongWritable> offsets,
        OutputCollector<Text, LongWritable> out,
        Reporter reporter)
        throws IOException {
      out.collect(line, offsets.next());
    }

    public static void main(String[] args) throws IOException {
      JobConf job = wordCount(AWKWARD_NAME, args[0], args[1]);
      job.setMapperClass(InverseMapper.class);
      job.setReducerClass(DependsOnTieOrder.class);
      JobClient.runJob(job);
    }
  }

  /** Counts with a fold, then moves the result in as a bulk load would: binary, and newly named. */
  public static final class LoadsOpaqueFiles {
    public static void main(String[] args) throws IOException {
      JobConf job = wordCount("load", args[0], args[0] + UUID.randomUUID());
      job.setCombinerClass(LongSumReducer.class);
      job.setNumMapTasks(2);
      job.setNumReduceTasks(2);
      JobClient.runJob(job);
      java.nio.file.Path output = Files.createDirectory(Paths.get(args[1]));
      Files.write(output.resolve(UUID.randomUUID().toString()), new byte[] {0, -1});
    }
  }

  /** Writes no file, and its mapper loses a word in every run but the first. */
  public static final class LosesAWord extends TokenCountMapper<LongWritable> {
    private boolean firstRun;

    @Override
    public void configure(JobConf job) {
      firstRun = job.getBoolean("test.first.run", false);
    }

    @Override
    public void map(
        LongWritable offset, Text line, OutputCollector<Text, LongWritable> out, Reporter reporter)
        throws IOException {
      if (firstRun || !line.toString().equals("<b>10")) {
        super.map(offset, line, out, reporter);
      }
    }

    public static void main(String[] args) throws IOException {
      JobConf job = wordCount("lose", args[0], args[1]);
      job.setBoolean("test.first.run", new File(args[0] + ".seen").createNewFile());
      job.setMapperClass(LosesAWord.class);
      job.setOutputFormat(NullOutputFormat.class);
      JobClient.runJob(job);
    }
  }

  /** As a job does whose reducers write to a database, but that keeps the usual output format. */
  public static final class LosesAWordAndLeavesEmptyFiles {
    public static void main(String[] args) throws IOException {
      LosesAWord.main(args);
      Files.createFile(Files.createDirectories(Paths.get(args[1])).resolve("part-00000"));
    }
  }

  public static final class CountsBesideItsOutput {
    public static void main(String[] args) throws IOException {
      JobClient.runJob(wordCount("first", args[0], args[1] + "_tmp"));
      JobClient.runJob(wordCount("second", args[1] + "_tmp", args[1]));
    }
  }

  /** No guess can find this order. */
  public static final class SortsByHash extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return Integer.compare(
          hashBytes(a, aStart, aLength) * 0x9e3779b9, hashBytes(b, bStart, bLength) * 0x9e3779b9);
    }

    public static void main(String[] args) throws IOException {
      JobConf job = wordCount("hash", args[0], args[1]);
      job.setOutputKeyComparatorClass(SortsByHash.class);
      JobClient.runJob(job);
    }
  }

  /** A Streaming job whose mapper first uses up a limit of 1 s of CPU in a child process. */
  public static final class BusyStreaming {
    public static void main(String[] args) throws Exception {
      File script = new File(args[0] + ".sh");
      String text = "(ulimit -t 1; while :; do :; done); cat";
      Files.write(script.toPath(), text.getBytes(UTF_8));
      String[] options = {"-input", args[0], "-output", args[1], "-mapper", "bash " + script};
      System.exit(ToolRunner.run(new StreamJob(), options));
    }
  }

  /** Submits a job of the new API, and returns without waiting for it. */
  public static final class SubmitAndReturn {
    public static void main(String[] args) throws Exception {
      newApiJob(args).submit();
    }
  }

  /** Exits with 0 although its job fails. */
  public static final class IgnoresFailure extends Mapper<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      throw new IllegalStateException("the mapper broke");
    }

    public static void main(String[] args) throws Exception {
      Job job = newApiJob(args);
      job.setMapperClass(IgnoresFailure.class);
      job.waitForCompletion(false);
    }
  }

  private static Job newApiJob(String[] args) throws IOException {
    Job job = Job.getInstance(new Configuration(), "copy");
    FileInputFormat.setInputPaths(job, args[0]);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job;
  }
}
