package io.spillway.combine;

import static io.spillway.combine.Combining.NATIVE;
import static io.spillway.combine.Combining.PARTITIONS;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.intValues;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_OUTPUT_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.combine.OwnKeys.Accumulating;
import io.spillway.combine.OwnKeys.Ageing;
import io.spillway.combine.OwnKeys.ByTens;
import io.spillway.combine.OwnKeys.Counted;
import io.spillway.combine.OwnKeys.NeverEqual;
import io.spillway.combine.OwnKeys.OneUnequal;
import io.spillway.testing.Differential;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.IOException;
import java.util.Iterator;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A proven fold under a key class of the job's own writes what it writes under stock. */
class OwnKeyFoldsTest {
  private static final int ONE_RUN = 12_000;
  private static final int FOUR_RUNS = 90_000;
  private static final int DISTINCT = 300;

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class, Maximum.class})
  void aPlainKeyIsFoldedNatively(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner, OwnKeys.Key.class);
    assertThat(assertSameAsStock(conf, records(FOUR_RUNS, OwnKeys.Key::new)).counter(NATIVE))
        .isOne();
    Outcome ours = assertSameAsStock(conf, records(ONE_RUN, OwnKeys.Key::new));
    assertThat(ours.counter(COMBINE_INPUT_RECORDS)).isEqualTo(ONE_RUN);
    assertThat(ours.counter(COMBINE_OUTPUT_RECORDS)).isEqualTo(DISTINCT);
    assertThat(ours.log.containing("runs natively: integer")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class})
  void javaWorksForEachDistinctKeyAndWritesAsOftenAsStock(Class<?> combiner) throws Exception {
    Counted.READS.set(0);
    Counted.WRITES.set(0);
    int count = 2 * ONE_RUN;
    Records records =
        out -> {
          for (int i = 0; i < count; i++) {
            out.collect(new Counted(i % 30), new IntWritable(1), 0);
          }
        };
    Outcome ours = Outcome.ofSpillway(job(combiner, Counted.class), records);
    assertThat(intValues(ours)).hasSize(30).containsOnly(count / 30);
    assertThat(Counted.WRITES).hasValue(count + 30);
    assertThat(Counted.READS).hasValueLessThan(count / 2);
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class, KeepOne.class})
  void aComparatorThatNeverReturnsZeroKeepsRepeatsApart(Class<?> combiner) throws Exception {
    Outcome ours = assertSameRecords(job(combiner, NeverEqual.class), NeverEqual::new);
    assertThat(intValues(ours)).hasSize(ONE_RUN);
    assertThat(ours.counter(NATIVE)).isZero();
    assertThat(ours.log.containing("calls identical keys unequal")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class, KeepOne.class})
  void aKeyThatRemembersEachReadIsNeverFolded(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner, Accumulating.class);
    Records records =
        out -> {
          for (int i = 0; i < ONE_RUN; i++) {
            out.collect(new Accumulating(i % DISTINCT), new IntWritable(1), 0);
          }
        };
    assertThat(assertSameAsStock(conf, records).counter(NATIVE)).isZero();
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class})
  void oneKeyThatIsUnequalToItselfIsLeftUnfolded(Class<?> combiner) throws Exception {
    Outcome ours = assertSameRecords(job(combiner, OneUnequal.class), OneUnequal::new);
    assertThat(intValues(ours).length).isBetween(DISTINCT + 10, DISTINCT + 100);
  }

  /** Which of the equal keys stands for its group depends on their order, which is free. */
  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class})
  void differentBytesThatCompareEqualAreOneGroup(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner, ByTens.class);
    for (int count : new int[] {ONE_RUN, FOUR_RUNS}) {
      Records records = records(count, ByTens::new);
      assertThat(intValues(Outcome.ofSpillway(conf, records)))
          .hasSize(DISTINCT / 10 * PARTITIONS)
          .isEqualTo(intValues(Outcome.ofStock(conf, records)));
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class})
  void aKeyThatChangesWhenReadChangesAsOftenAsUnderStock(Class<?> combiner) throws Exception {
    assertSameAsStock(job(combiner, Ageing.class), records(ONE_RUN, Ageing::new));
    assertSameAsStock(job(combiner, Ageing.class), records(FOUR_RUNS, Ageing::new));
  }

  @Test
  void keepingOneValueKeepsTheFirst() throws Exception {
    JobConf conf = Combining.job(KeepOne.class, Text.class);
    conf.setMapOutputKeyClass(OwnKeys.Key.class);
    Records records =
        out -> {
          for (int i = 0; i < ONE_RUN; i++) {
            out.collect(new OwnKeys.Key(i % 7), new Text("value " + i), 0);
          }
        };
    assertThat(Outcome.ofSpillway(conf, records).partitions.get(0))
        .extracting(record -> record.readValue(new Text()).toString())
        .containsExactly(
            "value 0", "value 1", "value 2", "value 3", "value 4", "value 5", "value 6");
  }

  /** From 2^24 on, adding 1 to a float does nothing; adding a sum of ones would. */
  @Test
  void aFloatSumIsAddedFromTheLeftAcrossStretches() throws Exception {
    JobConf conf = Combining.job(FloatSum.class, FloatWritable.class);
    conf.setMapOutputKeyClass(OwnKeys.Key.class);
    Records records =
        out -> {
          for (int i = 0; i < ONE_RUN; i++) {
            out.collect(
                new OwnKeys.Key(i % 2 == 0 ? i % 20 : 21),
                new FloatWritable(i == 1 ? 1 << 24 : 1),
                0);
          }
        };
    Outcome ours = Outcome.ofSpillway(conf, records);
    assertThat(ours.counter(NATIVE)).isOne();
    assertThat(ours.partitions.get(0))
        .extracting(record -> record.readValue(new FloatWritable()).get())
        .containsOnly(ONE_RUN / 20f, (float) (1 << 24));
  }

  private static Outcome assertSameRecords(JobConf conf, IntFunction<OwnKeys.Key> keys)
      throws Exception {
    Outcome ours = Outcome.ofSpillway(conf, records(ONE_RUN, keys));
    Outcome stock = Outcome.ofStock(conf, records(ONE_RUN, keys));
    Differential.assertSameRecords(ours.partitions, stock.partitions);
    return ours;
  }

  private static JobConf job(Class<?> combiner, Class<?> keyClass) {
    JobConf conf = Combining.job(combiner);
    conf.setMapOutputKeyClass(keyClass);
    return conf;
  }

  private static Records records(int count, IntFunction<OwnKeys.Key> keys) {
    return out -> {
      Random random = new Random(count);
      for (int i = 0; i < count; i++) {
        int number = random.nextInt(DISTINCT);
        out.collect(
            keys.apply(number), new IntWritable(random.nextInt() >> 3), number % PARTITIONS);
      }
    };
  }

  static class OldSum extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<
          OwnKeys.Key, IntWritable, OwnKeys.Key, IntWritable> {
    @Override
    public void reduce(
        OwnKeys.Key key,
        Iterator<IntWritable> values,
        OutputCollector<OwnKeys.Key, IntWritable> out,
        Reporter r)
        throws IOException {
      int sum = 0;
      while (values.hasNext()) {
        sum += values.next().get();
      }
      out.collect(key, new IntWritable(sum));
    }
  }

  static class Maximum extends Reducer<OwnKeys.Key, IntWritable, OwnKeys.Key, IntWritable> {
    @Override
    protected void reduce(OwnKeys.Key key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int most = Integer.MIN_VALUE;
      for (IntWritable value : values) {
        most = Math.max(most, value.get());
      }
      context.write(key, new IntWritable(most));
    }
  }

  static class FloatSum extends Reducer<OwnKeys.Key, FloatWritable, OwnKeys.Key, FloatWritable> {
    @Override
    protected void reduce(OwnKeys.Key key, Iterable<FloatWritable> values, Context context)
        throws IOException, InterruptedException {
      float sum = 0;
      for (FloatWritable value : values) {
        sum += value.get();
      }
      context.write(key, new FloatWritable(sum));
    }
  }

  static class KeepOne extends Reducer<OwnKeys.Key, Object, OwnKeys.Key, Object> {
    @Override
    protected void reduce(OwnKeys.Key key, Iterable<Object> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, values.iterator().next());
    }
  }
}
