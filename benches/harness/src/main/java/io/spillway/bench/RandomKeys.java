package io.spillway.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;

/** Random keys of the job's key class, with the row number as the value. */
final class RandomKeys implements Mappers.Mapper {
  private final ByteBuffer bytes = ByteBuffer.allocate(16);

  @Override
  public void run(JobConf job, long size, OutputCollector<Object, Object> out) throws IOException {
    Writable key =
        WritableFactories.newInstance(job.getMapOutputKeyClass().asSubclass(Writable.class));
    LongConsumer setKey = setter(key);
    SplittableRandom random = Mappers.random(job);
    LongWritable value = new LongWritable();
    for (long row = 0; row < size; row++) {
      setKey.accept(random.nextLong());
      value.set(row);
      out.collect(key, value);
    }
  }

  /** Goes by name, since Hive and HBase are on the class path of their own workloads only. */
  private LongConsumer setter(Writable key) {
    switch (key.getClass().getSimpleName()) {
      case "NullWritable":
        return bits -> {};
      case "BooleanWritable":
        return bits -> ((BooleanWritable) key).set(bits < 0);
      case "ByteWritable":
        return bits -> ((ByteWritable) key).set((byte) bits);
      case "ShortWritable":
        return bits -> ((ShortWritable) key).set((short) bits);
      case "IntWritable":
        return bits -> ((IntWritable) key).set((int) bits);
      case "LongWritable":
        return bits -> ((LongWritable) key).set(bits);
      case "VIntWritable":
        return bits -> ((VIntWritable) key).set(((int) (bits >> 32)) >> (bits & 15));
      case "VLongWritable":
        return bits -> ((VLongWritable) key).set(bits >> (bits & 31));
      case "FloatWritable":
        return bits -> ((FloatWritable) key).set((float) bits * 0x1p-50f);
      case "DoubleWritable":
        return bits -> ((DoubleWritable) key).set((double) bits * 0x1p-50);
      case "MD5Hash":
        return bits -> System.arraycopy(fill(bits), 0, ((MD5Hash) key).getDigest(), 0, 16);
      case "BytesWritable":
        return bits -> ((BytesWritable) key).set(fill(bits), 0, 16);
      case "ImmutableBytesWritable":
        return bits -> ((ImmutableBytesWritable) key).set(fill(bits), 0, 16);
      case "HiveKey":
        return bits -> {
          ((HiveKey) key).set(fill(bits), 0, 16);
          ((HiveKey) key).setHashCode(WritableComparator.hashBytes(bytes.array(), 16));
        };
      default:
        throw new IllegalArgumentException("No random keys for " + key.getClass().getName());
    }
  }

  private byte[] fill(long bits) {
    return bytes.putLong(0, bits).putLong(8, bits * 0x9E3779B97F4A7C15L).array();
  }
}
