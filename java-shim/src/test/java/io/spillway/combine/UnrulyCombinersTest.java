package io.spillway.combine;

import static io.spillway.combine.Combining.FEW;
import static io.spillway.combine.Combining.MANY;
import static io.spillway.combine.Combining.NATIVE;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.intValues;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_OUTPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.SPILLED_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.combine.Combining.NewCombiner;
import io.spillway.combine.Combining.OldCombiner;
import io.spillway.testing.Differential;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Combiners that bend Hadoop's rules get away with exactly what they do under stock. */
class UnrulyCombinersTest {
  @ParameterizedTest
  @ValueSource(
      classes = {
        EmitsNothing.class,
        EmitsMore.class,
        ReversesKeys.class,
        LoopsTwice.class,
        ReadsOneValue.class,
        OldReadsOneValue.class,
        StopsAfterOneKey.class
      })
  void oneRunGivesStocksRecordsAndCounters(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner);
    Outcome ours = Outcome.ofSpillway(conf, FEW);
    Outcome stock = Outcome.ofStock(conf, FEW);
    assertThat(ours.counter(NATIVE)).isZero();
    assertThat(ours.partitions).isEqualTo(stock.partitions);
    for (TaskCounter counter :
        Arrays.asList(COMBINE_INPUT_RECORDS, COMBINE_OUTPUT_RECORDS, SPILLED_RECORDS)) {
      assertThat(ours.counter(counter)).as("%s", counter).isEqualTo(stock.counter(counter));
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        EmitsNothing.class,
        EmitsMore.class,
        ReadsOneValue.class,
        OldReadsOneValue.class,
        StopsAfterOneKey.class
      })
  void manyRunsGiveStocksRecords(Class<?> combiner) throws Exception {
    assertSameAsStock(job(combiner), MANY);
  }

  @Test
  void aSecondLoopSeesNoValues() throws Exception {
    assertThat(intValues(assertSameAsStock(job(LoopsTwice.class), MANY))).containsOnly(0);
  }

  @Test
  void markAndResetWorkInSpillsAndInTheMerge() throws Exception {
    Records records = Combining.words(3 * Combining.PER_SPILL, 6);
    JobConf conf = job(MarksAndResets.class);
    // Hadoop's own store of marked values leaves a file behind, which ofSpillway would object to.
    try (MapRun run = MapRun.spillway(conf)) {
      Differential.assertSameOutput(
          conf, new Outcome(run, records), Outcome.ofStock(conf, records));
    }
  }

  /** Both our merge and the job's comparator's must take runs that are out of order. */
  @ParameterizedTest
  @CsvSource({"2, false", "1000, false", "2, true", "1000, true"})
  void unsortedOutputIsMergedWithoutLoss(int minSpills, boolean ownComparator) throws Exception {
    JobConf conf = withMinSpills(job(ReversesEachRecord.class), minSpills);
    if (ownComparator) {
      conf.setOutputKeyComparatorClass(SameAsText.class);
    }
    Differential.assertSameRecords(
        Outcome.ofSpillway(conf, MANY).partitions, Outcome.ofStock(conf, MANY).partitions);
  }

  static class SameAsText extends Text.Comparator {}

  static class EmitsNothing extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) {}
  }

  static class EmitsMore extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, sum(values));
      context.write(key, new IntWritable(-1));
      context.write(key, new IntWritable(1));
    }
  }

  static class ReversesKeys extends NewCombiner {
    static Text reverse(Text key) {
      return new Text(new StringBuilder(key.toString()).reverse().toString());
    }

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(reverse(key), sum(values));
    }
  }

  static class ReversesEachRecord extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      for (IntWritable value : values) {
        context.write(ReversesKeys.reverse(key), value);
      }
    }
  }

  static class LoopsTwice extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      sum(values);
      context.write(key, sum(values));
    }
  }

  static class ReadsOneValue extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, new IntWritable(Integer.signum(values.iterator().next().get())));
    }
  }

  static class OldReadsOneValue extends OldCombiner {
    @Override
    public void reduce(
        Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter r)
        throws IOException {
      out.collect(key, new IntWritable(Integer.signum(values.next().get())));
    }
  }

  /** What it leaves unread must not turn up in the next partition. */
  static class StopsAfterOneKey extends NewCombiner {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      if (context.nextKey()) {
        reduce(context.getCurrentKey(), context.getValues(), context);
      }
    }
  }

  /** Sums on its second pass, and adds what the passes differ by. */
  static class MarksAndResets extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      MarkableIterator<IntWritable> markable = new MarkableIterator<>(values.iterator());
      markable.mark();
      int first = sum(() -> markable).get();
      markable.reset();
      context.write(key, new IntWritable(2 * sum(() -> markable).get() - first));
    }
  }
}
