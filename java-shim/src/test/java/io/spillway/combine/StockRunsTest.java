package io.spillway.combine;

import static io.spillway.testing.Samples.pick;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_OUTPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.keys.HungryComparator;
import io.spillway.testing.Differential;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random jobs whose combiners can tell exactly which records they were given together. For a longer
 * search, set the system property "seeds".
 */
class StockRunsTest {
  private static final Set<Thread> CALLERS = ConcurrentHashMap.newKeySet();
  private static final AtomicInteger SETUPS = new AtomicInteger();

  /** The mapper that a spill is to wait for, if any. */
  private static volatile Thread awaited;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 30));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aCombinerGetsStocksRuns(int seed) throws Exception {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    JobConf conf = Combining.job(pick(random, Averages.class, Counts.class), Padded.class);
    conf.setNumReduceTasks(pick(random, 1, 3, 17));
    conf.setInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, pick(random, 1, 3, 3, 1000));
    float percent = pick(random, 0.1f, 0.3f, 0.5f, 0.65f, 0.8f, 0.8f, 0.95f, 1f);
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, percent);
    int order = random.nextInt(4);
    if (order == 0) {
      conf.setOutputKeyComparatorClass(HungryComparator.class);
    } else if (order == 1) {
      ScriptedComparator.install(conf, (Text a, Text b) -> noteCaller(b.compareTo(a)));
    }
    double runs = pick(random, 0.9, 1.02, 1 + 9 * random.nextDouble(), 1 + 9 * random.nextDouble());
    double share = runs < 1.1 ? percent : Math.max(percent, 0.5);
    Records records =
        records(random, (long) (runs * share * (1 << 20)), conf.getNumReduceTasks(), percent < 1);

    CALLERS.clear();
    SETUPS.set(0);
    // Under a low threshold, stock makes the fewest runs if each spill lasts until the mapper
    // blocks.
    awaited = percent <= 0.5 ? Thread.currentThread() : null;
    Outcome stock = Outcome.ofStock(conf, records);
    awaited = null;
    int stockThreads = CALLERS.size();
    int stockSetups = SETUPS.getAndSet(0);
    CALLERS.clear();
    Outcome ours = Outcome.ofSpillway(conf, records);

    Differential.assertSameOutput(conf, ours, stock);
    assertThat(SETUPS).hasValue(stockSetups);
    for (TaskCounter name :
        Arrays.asList(
            COMBINE_INPUT_RECORDS, COMBINE_OUTPUT_RECORDS, MAP_OUTPUT_MATERIALIZED_BYTES)) {
      assertThat(ours.counter(name)).as("%s", name).isEqualTo(stock.counter(name));
    }
    if (stockThreads == 1) {
      assertThat(CALLERS)
          .as("where state shared with the mapper is safe")
          .containsExactly(Thread.currentThread());
    }
  }

  /** At a threshold of 1, stock corrupts its own buffer unless the records' sizes are aligned. */
  private static Records records(Random shape, long bytes, int partitions, boolean anySize) {
    int distinct = pick(shape, 1, 300, 50_000);
    int longestPadding = anySize ? pick(shape, 0, 9, 200, 9000) : 0;
    int largeAt = anySize ? shape.nextInt(100_000) : -1;
    int largeSize = pick(shape, 70_000, 400_000, 900_000, 1_500_000);
    long seed = shape.nextLong();
    return out -> {
      Random random = new Random(seed);
      for (long used = 0, i = 0; used < bytes; i++) {
        int key = random.nextInt(distinct);
        Text word = new Text(Combining.word(key) + (anySize ? "-------".substring(key % 8) : "--"));
        int padding = i == largeAt ? largeSize : random.nextInt(longestPadding + 1);
        out.collect(word, new Padded(random.nextInt(1000), padding), key % partitions);
        used += 16 + 1 + word.getLength() + 8 + padding;
      }
    };
  }

  private static int noteCaller(int result) {
    CALLERS.add(Thread.currentThread());
    return result;
  }

  /** A number, and some bytes that only take room. */
  public static final class Padded implements Writable {
    int number;
    int padding;

    public Padded() {}

    Padded(int number, int padding) {
      this.number = number;
      this.padding = padding;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(number);
      out.writeInt(padding);
      out.write(new byte[padding]);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readInt();
      padding = in.readInt();
      in.readFully(new byte[padding]);
    }
  }

  static class Counts extends Reducer<Text, Padded, Text, Padded> {
    @Override
    protected void setup(Context context) {
      noteCaller(SETUPS.incrementAndGet());
      Thread mapper = awaited;
      // Its state would be WAITING too while it only waits its turn for the spill lock.
      while (mapper != null
          && mapper != Thread.currentThread()
          && !(LockSupport.getBlocker(mapper) instanceof Condition)) {
        LockSupport.parkNanos(100_000);
      }
    }

    int result(int sum, int count) {
      return count;
    }

    @Override
    protected void reduce(Text key, Iterable<Padded> values, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      int count = 0;
      for (Padded value : values) {
        sum += value.number;
        count++;
      }
      context.write(key, new Padded(result(sum, count), 0));
    }
  }

  static class Averages extends Counts {
    @Override
    int result(int sum, int count) {
      return sum / count;
    }
  }
}
