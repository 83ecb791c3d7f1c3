package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Differential.assertSameOutput;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys and comparators that only work when they are called as stock calls them. */
class UnrulyKeysTest {
  /** Enough to be guessed, and to fill several buffers. */
  private static final int MANY = 50_000;

  /** Too few to be guessed. */
  private static final int FEW = 1000;

  /** Scrambles an order, so that no guess fits and Java sorts. */
  private static final long SCRAMBLE = 0x9e3779b97f4a7c15L;

  /** Reading a number from the buffer uses it up. */
  public static class BufferKey implements WritableComparable<BufferKey> {
    final ByteBuffer buffer = ByteBuffer.allocate(Long.BYTES);

    long rank() {
      return buffer.hasRemaining() ? buffer.getLong() : 0;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.write(buffer.array());
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      in.readFully(buffer.array());
      buffer.rewind();
    }

    @Override
    public int compareTo(BufferKey other) {
      return Long.compare(rank(), other.rank());
    }
  }

  /** Throws once it is used up. */
  public static final class ScrambledBufferKey extends BufferKey {
    @Override
    long rank() {
      return buffer.getLong() * SCRAMBLE;
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 1000", "false, 50000", "true, 1000", "true, 50000"})
  void aKeyThatComparingUsesUpIsAsStock(boolean scrambled, int count) throws Exception {
    BufferKey key = scrambled ? new ScrambledBufferKey() : new BufferKey();
    assertAsStock(
        Confs.job(key.getClass(), IntWritable.class, 2),
        keys(
            count,
            number -> {
              key.buffer.putLong(0, number);
              return key;
            }));
  }

  @ParameterizedTest
  @ValueSource(ints = {FEW, MANY})
  void aComparatorThatChangesItsKeysIsAsStock(int count) throws Exception {
    JobConf conf = wordJob(2);
    conf.setOutputKeyComparatorClass(HungryComparator.class);
    assertAsStock(conf, words(count, 2));
  }

  /** Reading adds to what the key holds, and only comparing empties it. */
  public static final class QueueKey implements WritableComparable<QueueKey> {
    private final List<Long> numbers = new ArrayList<>();

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(numbers.remove(0));
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      numbers.add(in.readLong());
    }

    @Override
    public int compareTo(QueueKey other) {
      return Long.compare(numbers.remove(0) * SCRAMBLE, other.numbers.remove(0) * SCRAMBLE);
    }
  }

  @Test
  void aKeyThatReadingDoesNotResetIsAsStock() throws Exception {
    QueueKey key = new QueueKey();
    assertAsStock(
        Confs.job(QueueKey.class, IntWritable.class, 2),
        keys(
            MANY,
            number -> {
              key.numbers.add(number);
              return key;
            }));
  }

  /** Numbers its writes, and relies on the kind of stream that stock passes. */
  public static final class StampedKey implements WritableComparable<StampedKey> {
    private static int writes;

    private long number;
    private int stamp;

    @Override
    public void write(DataOutput out) throws IOException {
      ((DataOutputStream) out).writeLong(number);
      out.writeInt(writes++);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readLong();
      stamp = in.readInt();
    }

    @Override
    public int compareTo(StampedKey other) {
      return number != other.number ? Long.compare(number, other.number) : stamp - other.stamp;
    }
  }

  @Test
  void eachKeyIsWrittenOnce() throws Exception {
    StampedKey key = new StampedKey();
    Records restart = out -> StampedKey.writes = 0;
    assertAsStock(
        Confs.job(StampedKey.class, IntWritable.class, 2),
        restart.then(
            keys(
                MANY,
                number -> {
                  key.number = number;
                  return key;
                })));
  }

  public static final class HeavyKey implements WritableComparable<HeavyKey> {
    private final byte[] scratch = new byte[1 << 20];

    @Override
    public void write(DataOutput out) throws IOException {
      out.write(scratch, 0, Long.BYTES);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      in.readFully(scratch, 0, Long.BYTES);
    }

    @Override
    public int compareTo(HeavyKey other) {
      return WritableComparator.compareBytes(scratch, 0, Long.BYTES, other.scratch, 0, Long.BYTES);
    }
  }

  /** A key of any length that writes itself byte by byte, and is compared by that length. */
  public static final class LongWindedKey extends IntWritable {
    @Override
    public void write(DataOutput out) throws IOException {
      super.write(out);
      for (int i = 0; i < get(); i++) {
        out.write(i);
      }
    }
  }

  /** Even an OutOfMemoryError that we catch could have hit one of the job's threads instead. */
  @Test
  void keysThatAreLargeInTheHeapNeverExhaustIt() throws Exception {
    new ChildJvm()
        .options("-Xmx200m", "-XX:+ExitOnOutOfMemoryError")
        .run(() -> {
          HeavyKey heavy = new HeavyKey();
          assertAsStock(
              Confs.job(HeavyKey.class, IntWritable.class, 1),
              numbered(
                  FEW,
                  1,
                  random -> {
                    ByteBuffer.wrap(heavy.scratch).putLong(random.nextLong());
                    return heavy;
                  }));

          LongWindedKey key = new LongWindedKey();
          key.set(50 << 20);
          JobConf conf = Confs.job(LongWindedKey.class, IntWritable.class, 1);
          try (MapRun run = MapRun.spillway(conf)) {
            run.finish(out -> out.collect(key, new IntWritable(), 0));
            assertThat(run.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES))
                .isBetween(50L << 20, 51L << 20);
          }
        });
  }

  /** Two common slips, which are harmless while both keys lie early in one large array. */
  public static final class CarelessComparator extends WritableComparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      long left = ByteBuffer.wrap(a, aStart, aStart + aLength).getLong();
      return Long.compare(left * SCRAMBLE, readLong(a, bStart) * SCRAMBLE);
    }
  }

  @Test
  void aComparatorThatOnlyWorksInStocksBufferIsAsStock() throws Exception {
    JobConf conf = Confs.job(LongWritable.class, IntWritable.class, 1);
    conf.setInt(MRJobConfig.IO_SORT_MB, 4);
    conf.setOutputKeyComparatorClass(CarelessComparator.class);
    Records records = numbered(MANY, 1, random -> new LongWritable(random.nextLong()));
    assertThat(Outcome.ofSpillway(conf, records).partitions)
        .isEqualTo(Outcome.ofStock(conf, records).partitions);
  }

  /** Throws on one pair of keys, which are neighbours only under the obvious guess. */
  public static final class TouchyComparator extends WritableComparator {
    static final long LOWEST = MANY + 1;
    static final long HIGHEST = MANY;

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      long left = readLong(a, aStart);
      long right = readLong(b, bStart);
      if (left == HIGHEST && right == LOWEST) {
        throw new IllegalStateException("These two are never compared");
      }
      return Long.compare(left == LOWEST ? -1 : left, right == LOWEST ? -1 : right);
    }
  }

  @Test
  void aThrowThatOnlyAGuessProvokesDoesNotFailTheTask() throws Exception {
    JobConf conf = Confs.job(LongWritable.class, IntWritable.class, 1);
    conf.setInt(MRJobConfig.IO_SORT_MB, 16);
    conf.setOutputKeyComparatorClass(TouchyComparator.class);
    Records records =
        only(0)
            .then(only(TouchyComparator.HIGHEST))
            .then(numbered(MANY, 1, random -> new LongWritable(random.nextInt(MANY))))
            .then(only(TouchyComparator.LOWEST))
            .then(only(0));
    assertSameOutput(conf, Outcome.ofSpillway(conf, records), Outcome.ofStock(conf, records));
  }

  public static final class KeylessComparator extends WritableComparator {}

  @ParameterizedTest
  @ValueSource(ints = {FEW, MANY})
  void aComparatorWithoutKeyObjectsFailsAsUnderStock(int count) {
    JobConf conf = wordJob(1);
    conf.setOutputKeyComparatorClass(KeylessComparator.class);
    Throwable ours = catchThrowable(() -> Outcome.ofSpillway(conf, words(count, 1)));
    Throwable stocks = catchThrowable(() -> Outcome.ofStock(conf, words(count, 1)));
    assertThat(ExceptionUtils.getRootCause(ours).getStackTrace()[0])
        .isEqualTo(ExceptionUtils.getRootCause(stocks).getStackTrace()[0]);
  }

  private static Records only(long key) {
    return out -> out.collect(new LongWritable(key), new IntWritable(), 0);
  }

  /** Most numbers come more than once. */
  private static Records keys(int count, LongFunction<?> key) {
    return numbered(count, 2, random -> key.apply(random.nextInt(count / 3)));
  }
}
