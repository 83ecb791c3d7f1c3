package io.spillway.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Checks that records come in the job's order, and reduces them to a text that is equal for outputs
 * that mean the same. Records are added up, so the order among equal keys does not matter.
 */
final class Digest {
  /** False for stock, which defines the order. */
  static final String CHECKS_ORDER = "bench.check.order";

  /** Whether a key counts as often as its value says, however far a combiner has summed it. */
  static final String SUMMED = "bench.summed";

  private final RawComparator<?> order;
  private final Writable summedValue;
  private final DataOutputBuffer previousKey = new DataOutputBuffer();
  private ByteBuffer keyWords = ByteBuffer.allocate(0);
  private ByteBuffer valueWords = keyWords;
  private int partition;
  private boolean hasPrevious;
  private long sum;
  private long records;

  Digest(JobConf job) {
    order = job.getBoolean(CHECKS_ORDER, true) ? job.getOutputKeyComparator() : null;
    summedValue =
        job.getBoolean(SUMMED, false) && Kind.MAP.name().equals(job.get(TimedTask.KIND))
            ? (Writable) ReflectionUtils.newInstance(job.getMapOutputValueClass(), job)
            : null;
  }

  void startPartition(int number) {
    partition = number;
    hasPrevious = false;
  }

  void add(DataInputBuffer key, DataInputBuffer value) throws IOException {
    if (order != null) {
      checkOrder(key.getData(), key.getPosition(), key.getLength() - key.getPosition());
    }
    keyWords = view(keyWords, key);
    long keyHash = hash(partition, keyWords, key);
    if (summedValue == null) {
      valueWords = view(valueWords, value);
      sum += hash(keyHash, valueWords, value);
      records++;
    } else {
      summedValue.readFields(value);
      sum += keyHash * count(summedValue);
      records += count(summedValue);
    }
  }

  /** The number of records before combining, a colon, and their hash. */
  @Override
  public String toString() {
    return records + ":" + Long.toHexString(sum);
  }

  private void checkOrder(byte[] key, int start, int length) throws IOException {
    if (hasPrevious
        && order.compare(previousKey.getData(), 0, previousKey.getLength(), key, start, length)
            > 0) {
      throw new IOException("Partition " + partition + " is out of order");
    }
    previousKey.reset();
    previousKey.write(key, start, length);
    hasPrevious = true;
  }

  private static long count(Writable value) {
    if (value instanceof IntWritable) {
      return ((IntWritable) value).get();
    } else if (value instanceof LongWritable) {
      return ((LongWritable) value).get();
    } else if (value instanceof FloatWritable) {
      return (long) ((FloatWritable) value).get();
    } else if (value instanceof Text) {
      return Long.parseLong(value.toString());
    }
    return ((Combiners.Tally) value).count;
  }

  // Each view wraps a whole array, and only that very array can use it again.
  @SuppressWarnings({"ByteBufferBackingArray", "ReferenceEquality"})
  private static ByteBuffer view(ByteBuffer last, DataInputBuffer bytes) {
    return last.array() == bytes.getData() ? last : ByteBuffer.wrap(bytes.getData());
  }

  private static long hash(long seed, ByteBuffer words, DataInputBuffer bytes) {
    long hash = (seed + 1) * 0x9E3779B97F4A7C15L;
    int end = bytes.getLength();
    int at = bytes.getPosition();
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = mix(hash, words.getLong(at));
    }
    long tail = 1;
    for (; at < end; at++) {
      tail = (tail << 8) | (words.get(at) & 255);
    }
    return mix(mix(hash, tail), 0);
  }

  private static long mix(long hash, long word) {
    return (hash ^ (hash >>> 32) ^ word) * 0xBF58476D1CE4E5B9L;
  }
}
