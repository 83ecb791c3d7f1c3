package io.spillway.combine;

import static io.spillway.combine.Combining.NATIVE;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.intValues;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static io.spillway.combine.Combining.word;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Outcome;
import io.spillway.testing.RawRecord;
import io.spillway.testing.Records;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An exact fold runs more often than stock would run it, which the reducers must not notice. */
class ExactFoldsTest {
  @Test
  void aReducerThatAddsInALongGetsTheTrueTotalOfAnIntSum() throws Exception {
    JobConf conf = job(IntSumReducer.class);
    conf.setInt(MRJobConfig.IO_SORT_MB, 100);
    Records records =
        out -> {
          Text key = word(0);
          IntWritable value = new IntWritable(600);
          for (int i = 0; i < 5_000_000; i++) {
            out.collect(key, value, 0);
          }
        };
    Outcome ours = Outcome.ofSpillway(conf, records);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(Arrays.stream(intValues(ours)).asLongStream().sum()).isEqualTo(3_000_000_000L);
    assertThat(intValues(ours)).hasSize(2);
  }

  /** With many keys the sums fill up in the merge, and with few as the records arrive. */
  @ParameterizedTest
  @ValueSource(ints = {1, 100, 40_000})
  void aLongSumNeverWrapsInEitherDirection(int distinct) throws Exception {
    Map<String, BigInteger> balance = new HashMap<>();
    Records records =
        out -> {
          Random random = new Random(distinct);
          for (int i = 0; i < 150_000; i++) {
            int key = random.nextInt(distinct);
            long value = (random.nextLong() >>> (1 + random.nextInt(4))) * (key % 2 == 0 ? 1 : -1);
            balance.merge(word(key).toString(), BigInteger.valueOf(value), BigInteger::add);
            out.collect(word(key), new LongWritable(value), 0);
          }
        };
    Outcome ours = Outcome.ofSpillway(job(LongSumReducer.class, LongWritable.class), records);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(ours.partitions.get(0).size()).isBetween(distinct / 2, 100_000);
    for (RawRecord record : ours.partitions.get(0)) {
      BigInteger value = BigInteger.valueOf(record.readValue(new LongWritable()).get());
      balance.merge(record.readKey(new Text()).toString(), value, BigInteger::subtract);
    }
    assertThat(balance.values()).containsOnly(BigInteger.ZERO);
  }

  @ParameterizedTest
  @CsvSource({"0, 3, -5", "1, 3, -5", "1, 2, 0", "2, 3, 0", "2, 9, -5"})
  void aRecordTooLargeForStockIsFoldedOnlyInAMergeThatStockCombines(
      int otherRuns, int minSpills, int result) throws Exception {
    Records records =
        out -> {
          if (otherRuns > 0) {
            out.collect(word(1), new IntWritable(-1), 0);
          }
          out.collect(new Text(new byte[1_500_000]), new IntWritable(-5), 0);
          if (otherRuns > 1) {
            out.collect(word(2), new IntWritable(-2), 0);
          }
        };
    Outcome ours = assertSameAsStock(withMinSpills(job(MaximumFromZero.class), minSpills), records);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(intValues(ours)).startsWith(result);
  }

  static class MaximumFromZero extends Combining.NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int max = 0;
      for (IntWritable value : values) {
        max = Math.max(max, value.get());
      }
      context.write(key, new IntWritable(max));
    }
  }
}
