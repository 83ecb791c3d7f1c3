package io.spillway.bench;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;

/** What a job brings of its own: combiners, keys, comparators, a partitioner and a codec. */
final class UserClasses {
  private UserClasses() {}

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

  /** By user, then newest first. It has no raw comparator. */
  public static final class Visit implements WritableComparable<Visit> {
    final Text user = new Text();
    long time;

    @Override
    public void write(DataOutput out) throws IOException {
      user.write(out);
      out.writeLong(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      user.readFields(in);
      time = in.readLong();
    }

    @Override
    public int compareTo(Visit other) {
      int byUser = user.compareTo(other.user);
      return byUser != 0 ? byUser : Long.compare(other.time, time);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Visit && compareTo((Visit) other) == 0;
    }

    @Override
    public int hashCode() {
      return user.hashCode();
    }
  }

  public static final class Pair implements WritableComparable<Pair> {
    int first;
    int second;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(first);
      out.writeInt(second);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      first = in.readInt();
      second = in.readInt();
    }

    @Override
    public int compareTo(Pair other) {
      int byFirst = Integer.compare(first, other.first);
      return byFirst != 0 ? byFirst : Integer.compare(second, other.second);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Pair && compareTo((Pair) other) == 0;
    }

    @Override
    public int hashCode() {
      return first * 157;
    }
  }

  public static final class PairOrder extends WritableComparator {
    public PairOrder() {
      super(Pair.class);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int byFirst = Integer.compare(readInt(a, aStart), readInt(b, bStart));
      return byFirst != 0
          ? byFirst
          : Integer.compare(readInt(a, aStart + 4), readInt(b, bStart + 4));
    }
  }

  public static final class IgnoringCase extends WritableComparator {
    public IgnoringCase() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable a, WritableComparable b) {
      return a.toString().compareToIgnoreCase(b.toString());
    }
  }

  /** Orders Text from its last byte to its first, which no choice of fields describes. */
  public static final class BySuffix extends WritableComparator {
    public BySuffix() {
      super(Text.class);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int aText = aLength - WritableUtils.decodeVIntSize(a[aStart]);
      int bText = bLength - WritableUtils.decodeVIntSize(b[bStart]);
      for (int back = 1; back <= Math.min(aText, bText); back++) {
        int difference = a[aStart + aLength - back] - b[bStart + bLength - back];
        if (difference != 0) {
          return difference;
        }
      }
      return aText - bText;
    }
  }

  /** Equal ranges of random keys, which is what TeraSort's sampling arrives at. */
  public static final class KeyRanges extends Partitioner<Text, Text> {
    @Override
    public int getPartition(Text key, Text value, int partitions) {
      long firstBytes = WritableComparator.readInt(key.getBytes(), 0) & 0xFFFFFFFFL;
      return (int) ((firstBytes * partitions) >>> 32);
    }
  }

  /** A subclass may change anything, so a collector has to call it like any codec of a user's. */
  public static final class OwnCodec extends SnappyCodec {}
}
