package io.spillway.combine;

import static io.spillway.combine.Combining.assertSameTotals;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static io.spillway.testing.Samples.pick;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Differential;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sums under random settings, with keys from empty to larger than the buffer. */
class RandomJobsTest {
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("jobs", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void totalsAreStocks(int seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    JobConf conf = job(pick(random, IntSumReducer.class, ChoiceTest.OldSum.class));
    withMinSpills(conf, pick(random, 1, 3, 1000));
    conf.set("spillway.combiner", pick(random, "auto", "java"));
    conf.setNumReduceTasks(pick(random, 1, 2, 17));
    conf.setInt(MRJobConfig.IO_SORT_MB, pick(random, 1, 1, 2, 8));
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, pick(random, 0.3f, 0.8f, 0.95f));
    if (random.nextInt(4) == 0) {
      conf.setMapOutputCompressorClass(Lz4Codec.class);
    }
    if (random.nextInt(4) == 0) {
      conf.setOutputKeyComparatorClass(UnrulyCombinersTest.SameAsText.class);
    }
    Text[] keys = new Text[pick(random, 1, 50, 5_000, 100_000)];
    String prefix = Samples.word(random, pick(random, 0, 7, 40));
    for (int i = 0; i < keys.length; i++) {
      keys[i] = new Text(prefix + Samples.word(random, random.nextInt(12)));
    }
    Text[] largeKeys = new Text[3];
    for (int i = 0; i < largeKeys.length; i++) {
      largeKeys[i] =
          new Text(Samples.word(random, pick(random, 4_000, 70_000, 300_000, 1_200_000)));
    }
    int count = pick(random, 10, 20_000, 80_000);
    Records records =
        out -> {
          Random data = new Random(seed);
          for (int i = 0; i < count; i++) {
            Text key = pick(data, data.nextInt(count) < 6 ? largeKeys : keys);
            int partition = data.nextInt(conf.getNumReduceTasks());
            out.collect(key, new IntWritable(data.nextInt(2000) - 1000), partition);
          }
        };
    Outcome ours = assertSameTotals(conf, records);
    Differential.assertSorted(conf, ours.partitions);
  }

  /** Each of stock's runs sums to under 2^31 here, and the whole task to far more. */
  @ParameterizedTest
  @MethodSource("seeds")
  void aReducerWiderThanItsCombinerGetsStocksTotals(int seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    JobConf conf = withMinSpills(job(IntSumReducer.class), 1000);
    conf.set("spillway.combiner", pick(random, "auto", "auto", "java"));
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, pick(random, 0.1f, 0.5f, 0.8f));
    int distinct = pick(random, 1, 2, 30);
    // No run has more than 41,000 records.
    int largest = pick(random, 1, -1) * 50_000 * distinct;
    Records records =
        out -> {
          for (int i = 0; i < 100_000; i++) {
            out.collect(Combining.word(i % distinct), new IntWritable(largest - i % 7), 0);
          }
        };
    long total =
        Arrays.stream(Combining.intValues(assertSameTotals(conf, records))).asLongStream().sum();
    assertThat(Math.abs(total) / distinct).isGreaterThan(Integer.MAX_VALUE);
  }
}
