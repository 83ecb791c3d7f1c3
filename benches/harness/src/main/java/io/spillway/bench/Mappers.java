package io.spillway.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.StringTokenizer;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.LineReader;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * The map side of the workloads. Each is seeded, so that every contestant gets the same records.
 */
final class Mappers {
  static final String TEXT_FILES = "bench.text";
  static final String KEY_PATTERN = "bench.key.pattern";
  static final String VALUE_BYTES = "bench.value.bytes";
  static final String FIRST_KEY_BYTES = "bench.first.key.bytes";
  static final String MAPPER = "bench.mapper";

  /** So many steps of {@link #compute} take a few microseconds. */
  static final int SLOW_STEPS = 2_000;

  private Mappers() {}

  static Mapper of(JobConf job) {
    return ReflectionUtils.newInstance(job.getClass(MAPPER, null, Mapper.class), job);
  }

  /** Each map of a job has a seed of its own. */
  static SplittableRandom random(JobConf job) {
    return new SplittableRandom(1 + job.getInt(MRJobConfig.TASK_PARTITION, 0));
  }

  static long compute(long start, int steps) {
    long state = start;
    for (int step = 0; step < steps; step++) {
      state = (state ^ (state >>> 29)) * 0xBF58476D1CE4E5B9L;
    }
    return state;
  }

  interface Mapper {
    /** Adds the settings that take a framework's own classes to make. */
    default void configure(JobConf job) throws IOException {}

    /** Emits {@code size} records, or for word count the words of that many bytes. */
    void run(JobConf job, long size, OutputCollector<Object, Object> out) throws IOException;
  }

  /** The tutorial's mapper. Starts the text again if it is shorter than the size asked for. */
  static final class Words implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      Writable one =
          job.getMapOutputValueClass() == FloatWritable.class
              ? new FloatWritable(1)
              : new IntWritable(1);
      String[] files = job.getStrings(TEXT_FILES);
      Text line = new Text();
      Text word = new Text();
      long read = 0;
      for (int file = 0; read < size; file++) {
        try (LineReader lines = new LineReader(new FileInputStream(files[file % files.length]))) {
          int length;
          while (read < size && (length = lines.readLine(line)) > 0) {
            read += length;
            map(line, word, one, out);
          }
        }
      }
    }

    private static void map(Text line, Text word, Writable one, OutputCollector<Object, Object> out)
        throws IOException {
      StringTokenizer tokens = new StringTokenizer(line.toString());
      while (tokens.hasMoreTokens()) {
        word.set(tokens.nextToken());
        out.collect(word, one);
      }
    }
  }

  /** TeraGen's layout: a random 10-byte key, the row number in hex, and filler in runs of four. */
  static class Tera implements Mapper {
    private static final byte[] HEX = "0123456789ABCDEF".getBytes(US_ASCII);

    private SplittableRandom random;
    private final ByteBuffer record = ByteBuffer.allocate(100);
    private final Text key = new Text();
    private final Text value = new Text();

    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      random = random(job);
      Arrays.fill(record.array(), (byte) '0');
      record.putShort(10, (short) 0x0011).putInt(44, 0x8899AABB).putInt(96, 0xCCDDEEFF);
      for (long row = 0; row < size; row++) {
        map(row, out);
      }
    }

    void map(long row, OutputCollector<Object, Object> out) throws IOException {
      long filler = random.nextLong();
      record.putLong(0, random.nextLong()).putShort(8, (short) (filler >>> 48));
      for (int digit = 0; digit < 12; digit++) {
        record.put(43 - digit, HEX[(int) (row >>> (4 * digit)) & 15]);
        record.putInt(48 + 4 * digit, HEX[(int) (filler >>> (4 * digit)) & 15] * 0x01010101);
      }
      key.set(record.array(), 0, 10);
      value.set(record.array(), 10, 90);
      out.collect(key, value);
    }
  }

  /** Computes for a few microseconds before each record. */
  static final class SlowTera extends Tera {
    @Override
    void map(long row, OutputCollector<Object, Object> out) throws IOException {
      super.map(compute(row, SLOW_STEPS), out);
    }
  }

  enum KeyPattern {
    RANDOM,
    SORTED,
    EQUAL,
    CYCLIC,
    /** Zipf's law over a million keys. */
    SKEWED,
    /** Ten keys, at random. */
    FEW
  }

  /** Long keys in a {@link KeyPattern}, with random doubles. */
  static final class Longs implements Mapper {
    private static final int CYCLE = 100_003;

    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      KeyPattern pattern = job.getEnum(KEY_PATTERN, KeyPattern.RANDOM);
      SplittableRandom random = random(job);
      LongWritable key = new LongWritable();
      DoubleWritable value = new DoubleWritable();
      for (long row = 0; row < size; row++) {
        if (pattern == KeyPattern.RANDOM) {
          key.set(random.nextLong());
        } else if (pattern == KeyPattern.SKEWED) {
          key.set((long) Math.pow(1e6, random.nextDouble()));
        } else if (pattern == KeyPattern.FEW) {
          key.set(random.nextInt(10));
        } else if (pattern != KeyPattern.EQUAL) {
          key.set(pattern == KeyPattern.SORTED ? row : row % CYCLE);
        }
        value.set(random.nextDouble());
        out.collect(key, value);
      }
    }
  }

  /** URLs that share 40 bytes and go on for 8 to 23 more. */
  static final class Urls implements Mapper {
    private static final String PREFIX = "https://www.example.com/catalogue/items/";

    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      byte[] url = Arrays.copyOf(PREFIX.getBytes(US_ASCII), 64);
      Text key = new Text();
      LongWritable value = new LongWritable();
      for (long row = 0; row < size; row++) {
        int length = PREFIX.length() + 8 + random.nextInt(16);
        fillWithLetters(url, PREFIX.length(), length, random);
        key.set(url, 0, length);
        value.set(row);
        out.collect(key, value);
      }
    }
  }

  /**
   * Keys of 4 to 19 letters in either case, with values of {@link #VALUE_BYTES}. The first key may
   * be longer.
   */
  static final class Names implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      int valueBytes = job.getInt(VALUE_BYTES, 8);
      byte[] values = new byte[valueBytes + (1 << 16)];
      fillWithLetters(values, 0, values.length, random);
      byte[] name = new byte[20];
      Text key = new Text();
      Text value = new Text();
      for (long row = 0; row < size; row++) {
        int length = 4 + random.nextInt(16);
        fillWithLetters(name, 0, length, random);
        name[0] ^= (byte) (random.nextInt() & ('a' ^ 'A'));
        key.set(name, 0, length);
        if (row == 0) {
          int extra = job.getInt(FIRST_KEY_BYTES, 0);
          key.append(new byte[extra], 0, extra);
        }
        value.set(values, random.nextInt(1 << 16), valueBytes);
        out.collect(key, value);
      }
    }
  }

  /** Three fields with tabs between them, as a Streaming mapper prints its keys. */
  static final class Fields implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      Text key = new Text();
      Text value = new Text();
      for (long row = 0; row < size; row++) {
        key.set(
            "user" + random.nextInt(100_000) + "\t" + random.nextInt(1_000_000) + "\tp" + row % 97);
        value.set(Long.toString(row));
        out.collect(key, value);
      }
    }
  }

  static void fillWithLetters(byte[] bytes, int from, int to, SplittableRandom random) {
    long bits = 0;
    for (int i = from; i < to; i++, bits >>>= 8) {
      if ((i - from) % 8 == 0) {
        bits = random.nextLong();
      }
      bytes[i] = (byte) ('a' + (((bits & 255) * 26) >>> 8));
    }
  }
}
