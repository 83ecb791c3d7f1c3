package io.spillway.jobs;

import static io.spillway.testing.Samples.word;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.lib.LongSumReducer;
import org.apache.hadoop.mapred.lib.MultithreadedMapRunner;
import org.apache.hadoop.mapred.lib.TokenCountMapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OldApiTest {
  /** Keys that compare equal with different bytes are one group, named by whichever comes first. */
  public static final class IgnoreCase extends WritableComparator {
    public IgnoreCase() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable a, WritableComparable b) {
      return a.toString().compareToIgnoreCase(b.toString());
    }
  }

  @Test
  void aThreadedRunnerAndAnOrderThatIgnoresCaseCountAsStock(@TempDir File folder) throws Exception {
    LocalJobs jobs = new LocalJobs(folder);
    jobs.writeInput(
        15_000,
        random ->
            String.join(
                " ", word(random, 3), word(random, 3).toUpperCase(Locale.ROOT), word(random, 2)));
    LocalJobs.Driver count =
        (conf, output) -> {
          conf.setNumReduceTasks(1);
          conf.setMapRunnerClass(MultithreadedMapRunner.class);
          conf.setInt("mapreduce.mapper.multithreadedmapper.threads", 4);
          conf.setMapperClass(TokenCountMapper.class);
          conf.setCombinerClass(LongSumReducer.class);
          conf.setReducerClass(LongSumReducer.class);
          conf.setOutputValueClass(LongWritable.class);
          conf.setOutputKeyClass(Text.class);
          conf.setOutputKeyComparatorClass(IgnoreCase.class);
          FileInputFormat.setInputPaths(conf, jobs.input.getPath());
          FileOutputFormat.setOutputPath(conf, new Path(output));
          JobClient.runJob(conf);
        };
    assertThat(inLowerCase(jobs.runOnSpillway(count)))
        .isNotEmpty()
        .isEqualTo(inLowerCase(jobs.run(Confs.STOCK, count)));
  }

  private static List<String> inLowerCase(File output) throws IOException {
    return LocalJobs.lines(output).stream()
        .map(line -> line.toLowerCase(Locale.ROOT))
        .collect(toList());
  }
}
