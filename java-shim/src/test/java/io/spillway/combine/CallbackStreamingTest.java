package io.spillway.combine;

import static io.spillway.combine.Combining.PARTITIONS;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.intValues;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static io.spillway.combine.Combining.word;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.combine.Combining.NewCombiner;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.IdentityReducer;
import org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.streaming.PipeCombiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records on their way to and from a called-back combiner, Hadoop Streaming's included. */
class CallbackStreamingTest {
  /** Batches are powers of two long, so lengths near those straddle them in every way. */
  @ParameterizedTest
  @ValueSource(classes = {Reducer.class, IdentityReducer.class})
  void keysAndValuesMayStraddleBatches(Class<?> identity) throws Exception {
    Records records =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 600; i++) {
            int length = Math.max(0, (1 << random.nextInt(20)) + random.nextInt(41) - 30);
            Text key = i % 9 == 0 ? new Text(Samples.word(random, length)) : word(i % 20);
            byte[] value = Samples.bytes(random, i % 9 == 0 ? i % 2 : length);
            out.collect(key, new BytesWritable(value), i % PARTITIONS);
          }
        };
    JobConf conf = job(identity, BytesWritable.class);
    conf.setInt(MRJobConfig.IO_SORT_MB, 4);
    assertSameAsStock(conf, records);
  }

  @Test
  void recordsOfNoBytesReachTheCombiner() throws Exception {
    JobConf conf = job(Reducer.class, NullWritable.class);
    conf.setMapOutputKeyClass(NullWritable.class);
    Records records =
        out -> {
          for (int i = 0; i < 120_000; i++) {
            out.collect(NullWritable.get(), NullWritable.get(), i % PARTITIONS);
          }
        };
    // Stock is no reference here: it moves some of them to another partition.
    assertThat(Outcome.ofSpillway(conf, records).partitions.stream().map(List::size))
        .containsOnly(40_000);
  }

  @Test
  void oneKeysTwentyMillionValuesAreStreamed() throws Exception {
    Text key = new Text("");
    IntWritable one = new IntWritable(1);
    Records records =
        out -> {
          for (int i = 0; i < 20_000_000; i++) {
            out.collect(key, one, 0);
          }
        };
    JobConf conf = job(MeasuresHeap.class);
    // Large enough for stock to call it all one run.
    conf.setInt(MRJobConfig.IO_SORT_MB, 512);
    MeasuresHeap.before = MeasuresHeap.liveHeap();
    Outcome ours = Outcome.ofSpillway(conf, records);
    assertThat(intValues(ours)).containsExactly(20_000_000);
    assertThat(ours.counter("heap", "megabytes")).isLessThan(16);
  }

  @ParameterizedTest
  @ValueSource(ints = {2_000, 60_000})
  void valueAggregatorsWork(int count) throws Exception {
    String[] aggregators = {"LongValueSum", "LongValueMax", "StringValueMin", "UniqValueCount"};
    Records records =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < count; i++) {
            int key = random.nextInt(300);
            Text name = new Text(Samples.pick(random, aggregators) + ":" + key);
            out.collect(name, new Text("" + random.nextInt(20)), key % PARTITIONS);
          }
        };
    assertSameAsStock(withMinSpills(job(ValueAggregatorCombiner.class, Text.class), 2), records);
  }

  /** It emits from another thread while its input is still being read. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat",
        "awk 'NR > 1 && $1 != k { print k \"\\t\" s; s = 0 } { k = $1; s += $2 }"
            + " END { print k \"\\t\" s }'"
      })
  void streamingsCombinerWorks(String command) throws Exception {
    JobConf conf = withMinSpills(job(PipeCombiner.class, Text.class), 2);
    conf.set("stream.combine.streamprocessor", URLEncoder.encode(command, "UTF-8"));
    conf.setNumReduceTasks(2);
    Records records =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 70_000; i++) {
            int key = random.nextInt(30_000);
            out.collect(word(key), new Text("" + random.nextInt(9)), key % 2);
          }
        };
    assertSameAsStock(conf, records);
  }

  /** Counts how much the heap grew between the start of the task and the middle of a group. */
  static class MeasuresHeap extends NewCombiner {
    static long before;

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (IntWritable value : values) {
        sum += value.get();
        if (sum == 10_000_000) {
          context.getCounter("heap", "megabytes").increment((liveHeap() - before) >> 20);
        }
      }
      context.write(key, new IntWritable(sum));
    }

    static long liveHeap() {
      System.gc();
      return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
  }
}
