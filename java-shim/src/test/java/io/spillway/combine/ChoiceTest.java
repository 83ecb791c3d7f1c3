package io.spillway.combine;

import static io.spillway.combine.Combining.FEW;
import static io.spillway.combine.Combining.MANY;
import static io.spillway.combine.Combining.NATIVE;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.assertSameTotals;
import static io.spillway.combine.Combining.calledBack;
import static io.spillway.combine.Combining.intValues;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.word;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.combine.Combining.NewCombiner;
import io.spillway.combine.Combining.OldCombiner;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which class combines, and whether it does so natively. */
class ChoiceTest {
  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, WordCount.IntSumReducer.class, OldSum.class})
  void eitherPropertyAloneSetsTheCombiner(Class<?> combiner) throws Exception {
    Outcome ours = assertSameAsStock(job(combiner), FEW);
    assertThat(intValues(ours)).hasSize(200);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(ours.log.containing("Spillway plan"))
        .singleElement()
        .asString()
        .contains("integer sum");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theOldPropertyWinsWhicheverApiTheMapperUses(boolean newMapper) throws Exception {
    JobConf conf = job(IntSumReducer.class);
    conf.setUseNewMapper(newMapper);
    conf.setCombinerClass(OldZero.class);
    Outcome ours = assertSameAsStock(conf, FEW);
    assertThat(intValues(ours)).containsOnly(0);
    assertThat(ours.counter(NATIVE)).isZero();
  }

  @Test
  void theSettingJavaForcesTheCallback() throws Exception {
    assertThat(assertSameAsStock(calledBack(job(IntSumReducer.class)), MANY).counter(NATIVE))
        .isZero();
  }

  @Test
  void theLogSaysWhyACombinerIsCalledBack() throws Exception {
    Outcome ours = assertSameAsStock(job(Capped.class), FEW);
    assertThat(ours.counter(NATIVE)).isZero();
    assertThat(ours.log.containing("it tests the running sum")).hasSize(1);
  }

  /** The old API gives a group its first key, and the new its last. */
  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class})
  void aGroupingComparatorDecidesTheGroups(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner);
    conf.setCombinerKeyGroupingComparator(IgnoreLastDigit.class);
    Outcome ours = assertSameAsStock(conf, FEW);
    assertThat(intValues(ours)).hasSize(20 * Combining.PARTITIONS);
    assertThat(ours.log.containing("then called back for each distinct key")).hasSize(1);
    assertSameTotals(conf, MANY, IgnoreLastDigit::groupOf);
  }

  @ParameterizedTest
  @ValueSource(classes = {IntSumReducer.class, OldSum.class})
  void keysThatTheSortComparatorCallsEqualAreOneGroup(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner);
    conf.setOutputKeyComparatorClass(IgnoreLastDigit.class);
    Outcome ours = assertSameTotals(conf, MANY, IgnoreLastDigit::groupOf);
    assertThat(intValues(ours)).hasSize(2_000 * Combining.PARTITIONS);
    assertThat(ours.log.containing("then called back for each distinct key")).hasSize(1);
  }

  @Test
  void theReducersGroupingComparatorIsIgnored() throws Exception {
    JobConf conf = job(IntSumReducer.class);
    conf.setOutputValueGroupingComparator(IgnoreLastDigit.class);
    assertThat(assertSameAsStock(conf, FEW).counter(NATIVE)).isEqualTo(1);
  }

  @Test
  void partitionsWithOneRecordOrNoneKeepTheirTotals() throws Exception {
    Records records =
        out -> {
          out.collect(word(1), new IntWritable(5), 4);
          MANY.emit(out);
          out.collect(word(1), new IntWritable(0), 6);
        };
    JobConf conf = job(IntSumReducer.class);
    conf.setNumReduceTasks(8);
    for (Records input : new Records[] {records, Records.NONE}) {
      assertSameAsStock(conf, input);
      assertSameAsStock(calledBack(conf), input);
    }
  }

  static class OldSum extends OldCombiner {
    @Override
    public void reduce(
        Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter r)
        throws IOException {
      int sum = 0;
      while (values.hasNext()) {
        sum += values.next().get();
      }
      out.collect(key, new IntWritable(sum));
    }
  }

  static class OldZero extends OldCombiner {
    @Override
    public void reduce(
        Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter r)
        throws IOException {
      out.collect(key, new IntWritable(0));
    }
  }

  static class Capped extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, new IntWritable(Math.min(sum(values).get(), 70)));
    }
  }

  static class IgnoreLastDigit implements RawComparator<Text> {
    static String groupOf(String key) {
      return key.substring(0, key.length() - 1);
    }

    @Override
    public int compare(Text a, Text b) {
      return groupOf(a.toString()).compareTo(groupOf(b.toString()));
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return groupOf(new String(a, aStart, aLength, UTF_8))
          .compareTo(groupOf(new String(b, bStart, bLength, UTF_8)));
    }
  }
}
