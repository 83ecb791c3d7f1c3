package io.spillway.bench;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;

/** Combiners and reducers of a job's own. */
@SuppressWarnings("SameNameButDifferent") // Context is Hadoop's name in each.
final class Combiners {
  private Combiners() {}

  public static final class Sum extends Reducer<Text, IntWritable, Text, IntWritable> {
    private final IntWritable result = new IntWritable();

    @Override
    public void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (IntWritable value : values) {
        sum += value.get();
      }
      result.set(sum);
      context.write(key, result);
    }
  }

  /** No plain fold, although no workload reaches the cap. */
  public static final class CappedSum extends Reducer<Text, IntWritable, Text, IntWritable> {
    private final IntWritable result = new IntWritable();

    @Override
    public void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (IntWritable value : values) {
        sum = Math.min(sum + value.get(), 1_000_000_000);
      }
      result.set(sum);
      context.write(key, result);
    }
  }

  public static final class FloatSum extends Reducer<Text, FloatWritable, Text, FloatWritable> {
    @Override
    public void reduce(Text key, Iterable<FloatWritable> values, Context context)
        throws IOException, InterruptedException {
      float sum = 0;
      for (FloatWritable value : values) {
        sum += value.get();
      }
      context.write(key, new FloatWritable(sum));
    }
  }

  public static final class OldApiSum extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void reduce(
        Text key,
        Iterator<IntWritable> values,
        OutputCollector<Text, IntWritable> out,
        Reporter reporter)
        throws IOException {
      int sum = 0;
      while (values.hasNext()) {
        sum += values.next().get();
      }
      out.collect(key, new IntWritable(sum));
    }
  }

  /** A sum and a count, followed by padding that sets the record's size. */
  public static final class Tally implements Writable {
    long sum;
    long count;
    byte[] padding = new byte[0];

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt((int) count);
      WritableUtils.writeVLong(out, sum);
      WritableUtils.writeVInt(out, padding.length);
      out.write(padding);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      count = in.readInt();
      sum = WritableUtils.readVLong(in);
      int length = WritableUtils.readVInt(in);
      padding = length == padding.length ? padding : new byte[length];
      in.readFully(padding);
    }
  }

  public static class TallySum extends Reducer<Text, Tally, Text, Tally> {
    private final Tally total = new Tally();

    @Override
    public void reduce(Text key, Iterable<Tally> values, Context context)
        throws IOException, InterruptedException {
      total.sum = 0;
      total.count = 0;
      for (Tally value : values) {
        total.sum += value.sum;
        total.count += value.count;
        total.padding = value.padding;
      }
      finish(total);
      context.write(key, total);
    }

    void finish(Tally total) {}
  }

  /** A common mistake, whose result depends on which records meet in a run. */
  public static final class Average extends TallySum {
    @Override
    void finish(Tally total) {
      total.sum /= total.count;
      total.count = 1;
    }
  }

  /** Computes for about a tenth of a second in each setup, as one that loads a model might. */
  public static final class CostlySetup extends TallySum {
    long model;

    @Override
    protected void setup(Context context) {
      model = Mappers.compute(model + 1, 60_000_000);
    }
  }

  /** Computes for a few microseconds on each key. */
  public static final class SlowReducer extends Reducer<Object, Object, Object, Object> {
    long state = 1;

    @Override
    protected void reduce(Object key, Iterable<Object> values, Context context)
        throws IOException, InterruptedException {
      state = Mappers.compute(state, Mappers.SLOW_STEPS);
      super.reduce(key, values, context);
    }
  }
}
