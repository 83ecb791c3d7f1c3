package io.spillway.combine;

import static io.spillway.combine.Combining.FEW;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.intValues;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.word;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.combine.Combining.NewCombiner;
import io.spillway.combine.Combining.OldCombiner;
import io.spillway.testing.Differential;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A combiner cannot tell that records with identical keys reach it by a shortcut. */
class CallbackSeriesTest {
  /** Each key has one value many times over, so that the order of equal keys cannot show. */
  private static final Records REPEATS =
      out -> {
        for (int i = 0; i < 20_000; i++) {
          int key = Integer.numberOfTrailingZeros(i + 1);
          out.collect(word(key), new IntWritable(key + 1), 0);
        }
      };

  @ParameterizedTest
  @ValueSource(
      classes = {
        ChangesKeyAndValue.class,
        OldChangesValue.class,
        OldChangesKey.class,
        StopsHalfway.class,
        StepsTheContext.class
      })
  void recordsAndCountersAreStocks(Class<?> combiner) throws Exception {
    Outcome ours = Outcome.ofSpillway(job(combiner), REPEATS);
    Outcome stock = Outcome.ofStock(job(combiner), REPEATS);
    assertThat(ours.partitions).isEqualTo(stock.partitions);
    assertThat(ours.counter(COMBINE_INPUT_RECORDS)).isEqualTo(stock.counter(COMBINE_INPUT_RECORDS));
  }

  @Test
  void aGroupingComparatorMayKeepIdenticalKeysApart() throws Exception {
    for (Class<?> combiner : new Class<?>[] {StopsHalfway.class, OldChangesValue.class}) {
      JobConf conf = job(combiner);
      conf.setCombinerKeyGroupingComparator(NeverEqual.class);
      assertThat(intValues(assertSameAsStock(conf, FEW))).hasSize(3_000);
    }
  }

  @Test
  void aMarkWithinASeriesKeepsAValueOfAnotherLength() throws Exception {
    Records records =
        out -> {
          for (int length = 0; length < 40; length++) {
            out.collect(word(1), new Text(new byte[length]), 0);
          }
        };
    JobConf conf = job(MarksLate.class, Text.class);
    // Hadoop's own store of marked values leaves a file behind, which ofSpillway would object to.
    try (MapRun run = MapRun.spillway(conf)) {
      Differential.assertSameOutput(
          conf, new Outcome(run, records), Outcome.ofStock(conf, records));
    }
  }

  @Test
  void keysStartAtOffsetZeroAndNothingFollowsAKeyOrValue() throws Exception {
    JobConf conf = job(ShowsOffsets.class, Unframed.class);
    conf.setMapOutputKeyClass(Unframed.class);
    assertSameAsStock(
        conf,
        out -> {
          for (int i = 0; i < 9_000; i++) {
            out.collect(new Unframed(i % 5), new Unframed(i % 11), 0);
          }
        });
  }

  static class NeverEqual extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return 1;
    }

    @Override
    public int compare(Object unusedA, Object unusedB) {
      return 1;
    }
  }

  /** Hadoop reads both afresh for each value. */
  static class ChangesKeyAndValue extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int count = 0;
      for (IntWritable value : values) {
        if (count++ % 3 == 0) {
          key.append(new byte[] {'+'}, 0, 1);
        } else {
          key.getBytes()[0]++;
        }
        value.set(value.get() + 1);
        context.write(key, value);
      }
    }
  }

  static class OldChangesValue extends OldCombiner {
    @Override
    public void reduce(
        Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter r)
        throws IOException {
      while (values.hasNext()) {
        IntWritable value = values.next();
        value.set(value.get() + 1);
        out.collect(key, value);
      }
    }
  }

  /** The old API compares with the combiner's own key object, so this ends its group. */
  static class OldChangesKey extends OldCombiner {
    @Override
    public void reduce(
        Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter r)
        throws IOException {
      int count = 0;
      for (; values.hasNext(); values.next()) {
        if (++count == 7) {
          key.getBytes()[0]++;
        }
      }
      out.collect(key, new IntWritable(count));
    }
  }

  static class StopsHalfway extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int count = 0;
      for (Iterator<IntWritable> each = values.iterator(); each.hasNext() && count < 50; count++) {
        each.next();
      }
      context.write(key, new IntWritable(count));
    }
  }

  static class StepsTheContext extends NewCombiner {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      while (context.nextKeyValue()) {
        Iterator<IntWritable> values = context.getValues().iterator();
        for (int i = 0; i < 4 && values.hasNext(); i++) {
          values.next();
        }
        context.write(context.getCurrentKey(), context.getCurrentValue());
      }
    }
  }

  /** Writes the values before the mark as it passes them, and the others on its second pass. */
  static class MarksLate extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      MarkableIterator<Text> markable = new MarkableIterator<>(values.iterator());
      for (int i = 0; i < 10; i++) {
        context.write(key, markable.next());
      }
      markable.next();
      markable.mark();
      markable.forEachRemaining(value -> {});
      markable.reset();
      while (markable.hasNext()) {
        context.write(key, markable.next());
      }
    }
  }

  /** Has no length of its own, and takes whatever is left of its input. */
  static class Unframed implements WritableComparable<Unframed> {
    int length;
    int offset;

    Unframed() {}

    Unframed(int length) {
      this.length = length;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.write(new byte[length]);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      offset = ((DataInputBuffer) in).getPosition();
      length = in.skipBytes(((DataInputBuffer) in).available());
    }

    @Override
    public int compareTo(Unframed other) {
      return Integer.compare(length, other.length);
    }
  }

  static class ShowsOffsets extends Reducer<Unframed, Unframed, Unframed, Unframed> {
    @Override
    protected void reduce(Unframed key, Iterable<Unframed> values, Context context)
        throws IOException, InterruptedException {
      int total = 0;
      for (Unframed value : values) {
        total += key.offset + key.length + value.length;
      }
      context.write(key, new Unframed(total));
    }
  }
}
