package io.spillway.jobs;

import static io.spillway.jobs.LocalJobs.lines;
import static io.spillway.jobs.LocalJobs.runTool;
import static io.spillway.testing.Samples.word;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.examples.Grep;
import org.apache.hadoop.examples.Join;
import org.apache.hadoop.examples.SecondarySort;
import org.apache.hadoop.examples.SecondarySort.IntPair;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.examples.terasort.TeraValidate;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.MultithreadedMapper;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's examples. Those whose {@code main} ends the JVM are put together from their classes. */
@SuppressWarnings("SameNameButDifferent") // Reducer and MapOutputCollector each have a Context.
class ExamplesTest {
  private final File folder;
  private final LocalJobs jobs;

  ExamplesTest(@TempDir File folder) {
    this.folder = folder;
    jobs = new LocalJobs(folder);
  }

  @Test
  void wordCount() throws Exception {
    writeText();
    jobs.assertAsStock((conf, output) -> jobs.complete(wordCountJob(conf), output));
  }

  @Test
  void wordCountWithAMultithreadedMapperCompressionAndEncryption() throws Exception {
    writeText();
    jobs.assertAsStock((conf, output) -> {
      conf.setMapOutputCompressorClass(Lz4Codec.class);
      conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
      Job job = wordCountJob(conf);
      job.setMapperClass(MultithreadedMapper.class);
      MultithreadedMapper.setMapperClass(job, WordCount.TokenizerMapper.class);
      jobs.complete(job, output);
    });
  }

  /** Stock for odd map tasks, as in a cluster that is half way through a rollout. */
  public static final class HalfRolledOut implements MapOutputCollector<Object, Object> {
    private MapOutputCollector<Object, Object> chosen;

    @Override
    @SuppressWarnings("unchecked")
    public void init(Context context) throws IOException, ClassNotFoundException {
      boolean odd = context.getMapTask().getPartition() % 2 == 1;
      Class<?> type = Class.forName(odd ? Confs.STOCK : Confs.SPILLWAY);
      chosen = (MapOutputCollector<Object, Object>) ReflectionUtils.newInstance(type, null);
      chosen.init(context);
    }

    @Override
    public void collect(Object key, Object value, int partition)
        throws IOException, InterruptedException {
      chosen.collect(key, value, partition);
    }

    @Override
    public void flush() throws IOException, InterruptedException, ClassNotFoundException {
      chosen.flush();
    }

    @Override
    public void close() throws IOException, InterruptedException {
      chosen.close();
    }
  }

  @Test
  void someMapsOnStockAndSomeOnSpillway() throws Exception {
    writeText();
    List<Long> nativeTasks = new ArrayList<>();
    LocalJobs.Driver driver =
        (conf, output) -> {
          conf.setMapOutputCompressorClass(SnappyCodec.class);
          Job job = wordCountJob(conf);
          jobs.complete(job, output);
          nativeTasks.add(job.getCounters().findCounter("Spillway", "NATIVE_TASKS").getValue());
        };
    assertThat(lines(jobs.run(HalfRolledOut.class.getName(), driver)))
        .isEqualTo(lines(jobs.run(Confs.STOCK, driver)));
    assertThat(nativeTasks).containsExactly(1L, 0L);
  }

  @Test
  void teraSortPassesTeraValidateWithTeraGensChecksum() throws Exception {
    runTool(jobs.conf(Confs.STOCK), TeraGen.class, "40000", jobs.input.getPath());
    File sorted =
        jobs.runOnSpillway((conf, output) -> {
          conf.setInt(FileInputFormat.SPLIT_MAXSIZE, 2_000_000);
          runTool(conf, TeraSort.class, jobs.input.getPath(), output);
        });
    assertThat(validate(sorted))
        .singleElement()
        .asString()
        .startsWith("checksum")
        .isIn(validate(jobs.input));
  }

  /** Keeps a group's first two records, which are its smallest only if the group is in order. */
  public static final class SmallestTwo
      extends Reducer<IntPair, IntWritable, IntPair, IntWritable> {
    @Override
    protected void reduce(IntPair key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      Iterator<IntWritable> ascending = values.iterator();
      for (int i = 0; i < 2 && ascending.hasNext(); i++) {
        context.write(key, ascending.next());
      }
    }
  }

  @Test
  void secondarySort() throws Exception {
    writePairs();
    jobs.assertAsStock((conf, output) -> jobs.complete(secondarySortJob(conf), output));
  }

  @Test
  void secondarySortWithACombinerGroupingComparator() throws Exception {
    writePairs();
    jobs.assertAsStock((conf, output) -> {
      conf.setInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, 1);
      Job job = secondarySortJob(conf);
      job.setCombinerClass(SmallestTwo.class);
      job.setCombinerKeyGroupingComparatorClass(SecondarySort.FirstGroupingComparator.class);
      jobs.complete(job, output);
    });
  }

  @Test
  void grep() throws Exception {
    writeText();
    LocalJobs.Driver grep =
        (conf, output) -> runTool(conf, Grep.class, jobs.input.getPath(), output, "[a-f][a-z]");
    List<String> ours = lines(jobs.runOnSpillway(grep));
    // Matches with equal counts come in any order.
    assertThat(ours).containsExactlyInAnyOrderElementsOf(lines(jobs.run(Confs.STOCK, grep)));
    assertThat(ours)
        .map(line -> Long.parseLong(line.substring(0, line.indexOf('\t'))))
        .hasSize(6 * 26)
        .isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void join() throws Exception {
    for (int step : new int[] {2, 3}) {
      for (int part = 0; part < LocalJobs.MAPS; part++) {
        FileUtils.writeLines(
            new File(jobs.input, step + "/part" + part),
            "UTF-8",
            LongStream.iterate(1_000_000L * (part + 1), key -> key + step)
                .limit(15_000)
                .mapToObj(key -> key + "\tfrom " + step)
                .collect(toList()));
      }
    }
    jobs.assertAsStock((conf, output) ->
        runTool(
            conf,
            Join.class,
            "-r",
            "2",
            "-inFormat",
            KeyValueTextInputFormat.class.getName(),
            "-outFormat",
            TextOutputFormat.class.getName(),
            "-outKey",
            Text.class.getName(),
            "-joinOp",
            "outer",
            jobs.input + "/2",
            jobs.input + "/3",
            output));
  }

  private void writePairs() throws IOException {
    jobs.writeInput(40_000, random -> (random.nextInt(2000) - 1000) + " " + random.nextInt());
  }

  private static Job secondarySortJob(JobConf conf) throws IOException {
    Job job = Job.getInstance(conf);
    job.setMapperClass(SecondarySort.MapClass.class);
    job.setReducerClass(SecondarySort.Reduce.class);
    job.setPartitionerClass(SecondarySort.FirstPartitioner.class);
    job.setGroupingComparatorClass(SecondarySort.FirstGroupingComparator.class);
    job.setMapOutputKeyClass(IntPair.class);
    job.setMapOutputValueClass(IntWritable.class);
    return job;
  }

  private void writeText() throws IOException {
    jobs.writeInput(
        6000,
        random ->
            Stream.generate(() -> word(random, 1 + random.nextInt(5)))
                .limit(10)
                .collect(joining(" ")));
  }

  private static Job wordCountJob(JobConf conf) throws IOException {
    Job job = Job.getInstance(conf);
    job.setMapperClass(WordCount.TokenizerMapper.class);
    job.setCombinerClass(WordCount.IntSumReducer.class);
    job.setReducerClass(WordCount.IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    return job;
  }

  /** TeraValidate's report: a line for each misplaced key, and one for the checksum. */
  private List<String> validate(File data) throws Exception {
    File report = new File(folder, "report-" + data.getName());
    runTool(jobs.conf(Confs.STOCK), TeraValidate.class, data.getPath(), report.getPath());
    return lines(report);
  }
}
