package io.spillway.reduce;

import io.spillway.record.RecordTypes;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progress;

/** The reducer's input: IFile records, pulled from Rust a batch at a time. Not thread-safe. */
final class MergedRecords implements RawKeyValueIterator {
  /** Stock's arrays are longer than their records, so a comparator may read a little too far. */
  private static final int PADDING = 32;

  /** These read exactly their own bytes, wherever in an array those start. */
  private static final List<Class<?>> READ_ANYWHERE =
      Arrays.<Class<?>>asList(
          Text.class,
          BytesWritable.class,
          IntWritable.class,
          LongWritable.class,
          VIntWritable.class,
          VLongWritable.class,
          FloatWritable.class,
          DoubleWritable.class,
          NullWritable.class);

  private final NativeMerger<?, ?> source;
  private final byte[] batch;
  private final long totalBytes;
  private final Part key;
  private final Part value;
  private final Fraction progress = new Fraction();
  private int position;
  private int limit;
  private long pulledBytes;

  MergedRecords(NativeMerger<?, ?> source, int batchBytes, long totalBytes) {
    this.source = source;
    this.totalBytes = totalBytes;
    batch = new byte[batchBytes + PADDING];
    ReducePlan plan = source.plan;
    RecordTypes types = plan.types;
    boolean groupsAsHadoop =
        plan.order.builtIn != null && types.job.get(MRJobConfig.GROUP_COMPARATOR_CLASS) == null;
    key = new Part(groupsAsHadoop && readsAnywhere(types, types.keyClass));
    value = new Part(readsAnywhere(types, types.valueClass));
  }

  private static boolean readsAnywhere(RecordTypes types, Class<?> type) {
    return READ_ANYWHERE.contains(type) && types.isPlainWritable(type);
  }

  @Override
  public boolean next() throws IOException {
    if (position == limit && !pull()) {
      return false;
    }
    int keyLength = readLength();
    int valueLength = readLength();
    // Only a record that starts a batch can outlast it, and then its key must not stay there.
    boolean whole = (long) keyLength + valueLength <= limit - position;
    key.read(keyLength, whole);
    value.read(valueLength, whole);
    return true;
  }

  /** A batch never ends within a record's lengths. */
  private int readLength() throws IOException {
    byte first = batch[position];
    if (first >= 0) {
      position++;
      return first;
    }
    int length = WritableComparator.readVInt(batch, position);
    position += WritableUtils.decodeVIntSize(first);
    return length;
  }

  private boolean pull() throws IOException {
    int length = source.pull(batch);
    progress.value = length == 0 ? 1 : (float) pulledBytes / totalBytes;
    pulledBytes += length;
    position = 0;
    limit = length;
    return length > 0;
  }

  @Override
  public DataInputBuffer getKey() {
    return key.buffer;
  }

  @Override
  public DataInputBuffer getValue() {
    return value.buffer;
  }

  @Override
  public Progress getProgress() {
    return progress;
  }

  /** Hadoop never calls this. */
  @Override
  public void close() {}

  /**
   * A key or a value. Stock's start their arrays, and the job's own code may count on that; so does
   * the old API's iterator, which takes their end for their length.
   */
  private final class Part {
    final DataInputBuffer buffer = new DataInputBuffer();
    private final boolean mayStayInBatch;
    private byte[] copy = new byte[PADDING];

    Part(boolean mayStayInBatch) {
      this.mayStayInBatch = mayStayInBatch;
    }

    void read(int length, boolean whole) throws IOException {
      if (whole && mayStayInBatch) {
        buffer.reset(batch, position, length);
      } else if (whole && length <= copy.length - PADDING) {
        System.arraycopy(batch, position, copy, 0, length);
        buffer.reset(copy, length);
      } else {
        gather(length);
        return;
      }
      position += length;
    }

    private void gather(int length) throws IOException {
      if (length > totalBytes) {
        throw new IOException("A record of the map outputs claims to be longer than all of them");
      }
      if (length > copy.length - PADDING) {
        // The old array goes first, so that the heap need not hold both.
        buffer.reset(batch, 0);
        copy = null;
        long spare = PADDING + Math.min(length, 1L << 20);
        copy = new byte[(int) Math.max(length, Math.min(length + spare, Integer.MAX_VALUE - 8))];
      }
      for (int filled = 0; filled < length; ) {
        if (position == limit && !pull()) {
          throw new EOFException("The merged map outputs end within a record");
        }
        int count = Math.min(length - filled, limit - position);
        System.arraycopy(batch, position, copy, filled, count);
        position += count;
        filled += count;
      }
      buffer.reset(copy, length);
    }
  }

  /** Hadoop reads it for each record, on the thread that sets it, so it needs no monitor. */
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  private static final class Fraction extends Progress {
    float value;

    @Override
    public float getProgress() {
      return value;
    }

    @Override
    public float get() {
      return value;
    }
  }
}
