package io.spillway.testing;

import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;

/** Seeded data. Values are serial numbers, which show any loss, repetition or reordering. */
public final class Samples {
  /** Enough small records to spill a buffer of 1 MB several times. */
  public static final int SPILLING = 80_000;

  private Samples() {}

  /** A job for {@link #words}. */
  public static JobConf wordJob(int partitions) {
    return Confs.job(Text.class, IntWritable.class, partitions);
  }

  /** Text keys of odd lengths, the short ones repeated. */
  public static Records words(int count, int partitions) {
    return numbered(count, partitions, random -> new Text(word(random, 1 + random.nextInt(17))));
  }

  /** Keys from {@code keys} with IntWritable values, each in a random partition. */
  public static Records numbered(int count, int partitions, Function<Random, ?> keys) {
    return out -> {
      Random random = new Random(count);
      IntWritable serial = new IntWritable();
      for (int i = 0; i < count; i++) {
        serial.set(i);
        out.collect(keys.apply(random), serial, random.nextInt(partitions));
      }
    };
  }

  /** A job for {@link #blobs}. */
  public static JobConf blobJob(int partitions) {
    return Confs.job(LongWritable.class, BytesWritable.class, partitions);
  }

  /** Random keys with values that do not compress: many bytes for little work. */
  public static Records blobs(int count, int valueLength, int partitions) {
    return out -> {
      Random random = new Random(count);
      byte[] pool = bytes(random, valueLength + (1 << 20));
      BytesWritable value = new BytesWritable();
      for (int i = 0; i < count; i++) {
        value.set(pool, random.nextInt(1 << 20), valueLength);
        out.collect(new LongWritable(random.nextLong()), value, random.nextInt(partitions));
      }
    };
  }

  public static String word(Random random, int length) {
    char[] letters = new char[length];
    for (int i = 0; i < length; i++) {
      letters[i] = (char) ('a' + random.nextInt(26));
    }
    return new String(letters);
  }

  public static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  @SafeVarargs
  public static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
