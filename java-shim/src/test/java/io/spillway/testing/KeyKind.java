package io.spillway.testing;

import static io.spillway.testing.Samples.pick;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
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
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;

/** Each key with a native order, and a generator that favours the edges of its range. */
public enum KeyKind {
  TEXT(Text.class, random -> new Text(edgyBytes(random))),
  BYTES(BytesWritable.class, random -> new BytesWritable(edgyBytes(random))),
  BOOLEAN(BooleanWritable.class, random -> new BooleanWritable(random.nextBoolean())),
  BYTE(ByteWritable.class, random -> new ByteWritable((byte) edgyLong(random))),
  SHORT(ShortWritable.class, random -> new ShortWritable((short) edgyLong(random))),
  INT(IntWritable.class, random -> new IntWritable((int) edgyLong(random))),
  LONG(LongWritable.class, random -> new LongWritable(edgyLong(random))),
  DECREASING_LONG(LongWritable.class, random -> new LongWritable(edgyLong(random))),
  VINT(VIntWritable.class, random -> new VIntWritable((int) edgyLong(random))),
  VLONG(VLongWritable.class, random -> new VLongWritable(edgyLong(random))),
  FLOAT(FloatWritable.class, random -> new FloatWritable((float) edgyDouble(random))),
  DOUBLE(DoubleWritable.class, random -> new DoubleWritable(edgyDouble(random))),
  NULL(NullWritable.class, random -> NullWritable.get()),
  MD5(MD5Hash.class, random -> new MD5Hash(Arrays.copyOf(edgyBytes(random), MD5Hash.MD5_LEN))),
  HIVE(HiveKey.class, random -> new HiveKey(edgyBytes(random), 0)),
  HBASE(ImmutableBytesWritable.class, random -> new ImmutableBytesWritable(edgyBytes(random)));

  private final Class<?> keyClass;

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas above hold no state.
  private final Function<Random, Writable> generator;

  KeyKind(Class<?> keyClass, Function<Random, Writable> generator) {
    this.keyClass = keyClass;
    this.generator = generator;
  }

  public JobConf job(Class<?> valueClass, int partitions) {
    JobConf conf = Confs.job(keyClass, valueClass, partitions);
    if (this == DECREASING_LONG) {
      conf.setOutputKeyComparatorClass(LongWritable.DecreasingComparator.class);
    }
    return conf;
  }

  public Writable next(Random random) {
    return generator.apply(random);
  }

  /**
   * Shared prefixes of many lengths, then bytes that a signed or zero-padded prefix would confuse.
   */
  private static byte[] edgyBytes(Random random) {
    int shared = pick(random, 0, 0, 0, 3, 6, 7, 8, 14, 15, 16, 40, 125);
    byte[] key = new byte[shared + random.nextInt(7)];
    Arrays.fill(key, pick(random, 0, 0xff, (int) 'k').byteValue());
    for (int i = shared; i < key.length; i++) {
      key[i] = pick(random, 0, 0, 1, 0x7f, 0x80, 0xff, random.nextInt()).byteValue();
    }
    return key;
  }

  /** Any magnitude, or next to a power of two, or where a vint changes length. */
  public static long edgyLong(Random random) {
    long power = 1L << random.nextInt(64);
    long near = pick(random, random.nextLong() >> random.nextInt(64), power, -power, -112L);
    return random.nextBoolean() ? random.nextLong() : near + random.nextInt(3) - 1;
  }

  public static double edgyDouble(Random random) {
    double edge =
        pick(
            random,
            0.0,
            Double.NaN,
            Double.POSITIVE_INFINITY,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            (double) Float.MIN_VALUE,
            (double) Float.MAX_VALUE);
    return pick(random, edge, -edge, random.nextGaussian(), (double) edgyLong(random));
  }
}
