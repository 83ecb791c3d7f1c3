package io.spillway.combine;

import static io.spillway.combine.Combining.MANY;
import static io.spillway.combine.Combining.NATIVE;
import static io.spillway.combine.Combining.PER_SPILL;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.assertSameTotals;
import static io.spillway.combine.Combining.calledBack;
import static io.spillway.combine.Combining.intValues;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static io.spillway.combine.Combining.word;
import static io.spillway.combine.Combining.words;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_OUTPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.SPILLED_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.combine.Combining.NewCombiner;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A combiner that is no exact fold runs when it would under stock, whatever our buffers hold. */
class StockAccountingTest {
  private static final int MEGABYTE = 1 << 20;
  private static final int NEVER = 1000;

  /** Each pass through the combiner adds 100 to a value. */
  @ParameterizedTest
  @CsvSource({
    "0.99, 1, 1",
    "1.01, 1, 2",
    "1.01, 2, 2",
    "1.99, 3, 1",
    "2.01, 3, 2",
    "3.99, 5, 1",
    "4.01, 5, 2"
  })
  void recordsAreCombinedAsOftenAsUnderStock(double spills, int minSpills, int passes)
      throws Exception {
    JobConf conf = withMinSpills(job(AddsHundred.class), minSpills);
    Outcome ours = assertSameAsStock(conf, words((int) (spills * PER_SPILL), 50_000));
    assertThat(Arrays.stream(intValues(ours)).map(value -> value / 100).distinct())
        .containsExactly(passes);
  }

  @ParameterizedTest
  @CsvSource({"0.80, 0.99", "0.80, 1.99", "0.30, 0.74", "0.30, 1.05", "0.99, 2.4"})
  void aCountingCombinerThatWorksUnderStockStillWorks(float spillPercent, double load)
      throws Exception {
    int records = (int) (load * PER_SPILL);
    JobConf conf = job(Counts.class);
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, spillPercent);
    Outcome ours = Outcome.ofSpillway(conf, words(records, 20_000));
    assertThat(Arrays.stream(intValues(ours)).sum()).isEqualTo(records);
  }

  /** The mean of means is not the mean, so a second run for a key would show. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatStockCombinesInOneRunIsOneRunOverSeveralBuffers(boolean ownOrder) throws Exception {
    JobConf conf = job(Averages.class);
    if (ownOrder) {
      ScriptedComparator.install(conf, Comparator.<Text>reverseOrder());
    }
    Records records = words((int) (0.99 * PER_SPILL), 50_000);
    Outcome ours = assertSameAsStock(conf, records);
    assertThat(ours.spillsBeforeFlush).isZero();
    assertThat(ours.counter(COMBINE_INPUT_RECORDS)).isEqualTo(ours.counter(MAP_OUTPUT_RECORDS));
  }

  @Test
  void recordsTooLargeForOurBuffersShareStocksOnlyRun() throws Exception {
    Records records =
        out -> {
          for (int size : new int[] {10, 400_000, 20, 380_000}) {
            out.collect(word(0), new BytesWritable(new byte[size]), 0);
          }
        };
    Outcome ours = assertSameAsStock(job(CountsBlobs.class, BytesWritable.class), records);
    assertThat(ours.partitions.get(0)).hasSize(1);
  }

  /** One repeated record takes none of our memory, so only the accounting can end its runs. */
  @Test
  void noRunIsLongerThanStocks() throws Exception {
    Records same = repeat(10 * PER_SPILL, new IntWritable(1));
    JobConf conf = withMinSpills(job(Counts.class), NEVER);
    int longest = Arrays.stream(intValues(Outcome.ofStock(conf, same))).max().getAsInt();
    assertThat(Arrays.stream(intValues(Outcome.ofSpillway(conf, same))).max().getAsInt())
        .isLessThanOrEqualTo(longest);
  }

  /** In one run the sum would stick at 16,777,216. */
  @Test
  void aFloatSumOfTwentyMillionOnesIsRight() throws Exception {
    JobConf conf = job(FloatSum.class, FloatWritable.class);
    conf.setInt(MRJobConfig.IO_SORT_MB, 100);
    Outcome ours = Outcome.ofSpillway(conf, repeat(20_000_000, new FloatWritable(1)));
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(ours.partitions.get(0)).hasSize(1);
    // Adding up the runs' totals rounds once they pass 2^24.
    assertThat(ours.partitions.get(0).get(0).readValue(new FloatWritable()).get())
        .isBetween(20e6f - 4, 20e6f + 4);
  }

  @Test
  void aFloatFoldLeavesItsRunsApartBelowMinSpills() throws Exception {
    Records twoRuns = repeat(3 * PER_SPILL / 2, new FloatWritable(1));
    assertThat(
            Outcome.ofSpillway(job(FloatSum.class, FloatWritable.class), twoRuns).partitions.get(0))
        .hasSize(2);
  }

  /** The sizes are those of whole records: larger than our buffers, then around stock's limit. */
  @ParameterizedTest
  @CsvSource({"600000, true", "1048527, true", "1048528, false", "1500000, false"})
  void onlyRecordsOversizedForStockSkipTheCombiner(int size, boolean combined) throws Exception {
    Records records = out -> out.collect(word(0), new BytesWritable(new byte[size - 10]), 0);
    Outcome ours = assertSameAsStock(job(Shortens.class, BytesWritable.class), records);
    assertThat(ours.counter(COMBINE_INPUT_RECORDS)).isEqualTo(combined ? 1 : 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6, NEVER})
  void oversizedRecordsCountAsSpillsAndAreCombinedInTheMerge(int minSpills) throws Exception {
    Records records =
        out -> {
          int key = 0;
          for (int size : new int[] {2 * MEGABYTE, 9, 9, 2 * MEGABYTE, 600_000, 2 * MEGABYTE}) {
            out.collect(word(key), new BytesWritable(new byte[size]), key++ % 2);
          }
        };
    assertSameAsStock(withMinSpills(job(Shortens.class, BytesWritable.class), minSpills), records);
  }

  @Test
  void aSpillLimitThatStockMeetsIsMet() throws Exception {
    JobConf conf = job(IntSumReducer.class);
    conf.setInt("mapreduce.task.spill.files.count.limit", 5);
    assertSameAsStock(conf, MANY);
    assertSameAsStock(calledBack(conf), MANY);
  }

  @ParameterizedTest
  @CsvSource({"auto, 3000", "auto, 145000", "java, 3000", "java, 50000", "java, 145000"})
  void countersAddUp(String combiner, int records) throws Exception {
    JobConf conf = job(IntSumReducer.class);
    conf.set("spillway.combiner", combiner);
    Outcome ours = assertSameTotals(conf, words(records, records / 3));
    long in = ours.counter(COMBINE_INPUT_RECORDS);
    long out = ours.counter(COMBINE_OUTPUT_RECORDS);
    long written = intValues(ours).length;
    assertThat(ours.counter(MAP_OUTPUT_RECORDS)).isEqualTo(records);
    assertThat(in).isGreaterThanOrEqualTo(records);
    assertThat(in - out).as("records combined away").isEqualTo(records - written);
    assertThat(ours.counter(SPILLED_RECORDS)).isBetween(written, out + written);
    if (records == 3000) {
      assertThat(ours.counter(SPILLED_RECORDS)).isEqualTo(out).isEqualTo(written);
    }
  }

  private static Records repeat(int count, Object value) {
    Text key = word(0);
    return out -> {
      for (int i = 0; i < count; i++) {
        out.collect(key, value, 0);
      }
    };
  }

  static class AddsHundred extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      for (IntWritable value : values) {
        context.write(key, new IntWritable(value.get() + 100));
      }
    }
  }

  static class Counts extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int count = 0;
      for (IntWritable unused : values) {
        count++;
      }
      context.write(key, new IntWritable(count));
    }
  }

  static class Averages extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      int count = 0;
      for (IntWritable value : values) {
        sum += value.get();
        count++;
      }
      context.write(key, new IntWritable(sum / count));
    }
  }

  static class CountsBlobs extends Reducer<Text, BytesWritable, Text, BytesWritable> {
    @Override
    protected void reduce(Text key, Iterable<BytesWritable> values, Context context)
        throws IOException, InterruptedException {
      byte[] count = {0};
      values.forEach(value -> count[0]++);
      context.write(key, new BytesWritable(count));
    }
  }

  static class FloatSum extends Reducer<Text, FloatWritable, Text, FloatWritable> {
    @Override
    protected void reduce(Text key, Iterable<FloatWritable> values, Context context)
        throws IOException, InterruptedException {
      float sum = 0;
      for (FloatWritable value : values) {
        sum += value.get();
      }
      context.write(key, new FloatWritable(sum));
    }
  }

  static class Shortens extends Reducer<Text, BytesWritable, Text, BytesWritable> {
    @Override
    protected void reduce(Text key, Iterable<BytesWritable> values, Context context)
        throws IOException, InterruptedException {
      for (BytesWritable value : values) {
        value.setSize(value.getLength() - 1);
        context.write(key, value);
      }
    }
  }
}
