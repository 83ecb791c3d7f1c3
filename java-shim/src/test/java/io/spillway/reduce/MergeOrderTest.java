package io.spillway.reduce;

import static io.spillway.reduce.StockOracle.assertAsStock;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.Confs;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import io.spillway.testing.ScriptedComparator;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Orders that only the job's comparator knows. A record that was delivered cannot be recalled. */
@Timeout(120)
class MergeOrderTest {
  private static final String GUESSED = "order guessed";
  private static final String IN_JAVA = "order from the job's comparator";

  private final JobConf conf = Confs.job(LongWritable.class, BytesWritable.class, 1);

  private AtomicLong install(Comparator<Long> order) {
    return ScriptedComparator.<LongWritable>install(
        conf, (a, b) -> order.compare(a.get(), b.get()));
  }

  /** Keys below {@code bound}. Now and then a value is longer than a batch. */
  private static Records keys(int count, int bound) {
    return out -> {
      Random random = new Random(count);
      for (int i = 0; i < count; i++) {
        byte[] value = Samples.bytes(random, random.nextInt(3000) == 0 ? 300_000 : 20);
        out.collect(new LongWritable(random.nextInt(bound)), new BytesWritable(value), 0);
      }
    };
  }

  private MapOutputs fourMaps() throws Exception {
    MapOutputs maps = new MapOutputs(conf);
    for (int map = 0; map < 4; map++) {
      maps.addSorted(keys(15_000 + map, 1_000_000));
    }
    return maps;
  }

  @Test
  void aRightGuessCostsAboutOneComparisonForEachRecordAllOnTheTasksThread() throws Exception {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    AtomicLong calls =
        install((a, b) -> {
          threads.add(Thread.currentThread());
          return Long.compare(b, a);
        });
    try (MapOutputs maps = fourMaps();
        ReduceRun run = ReduceRun.spillway(maps).locally()) {
      calls.set(0);
      List<List<ByteBuffer>> ours = ReduceRun.drain(run.shuffle());
      assertThat(calls.get()).isLessThan(ours.size() * 11L / 10);
      assertThat(threads).containsExactly(Thread.currentThread());
      assertThat(run.summary()).contains(GUESSED);
      assertAsStock(maps, ours);
    }
  }

  @Test
  void aGuessThatFailsMidwayHandsOverToTheComparator() throws Exception {
    install(Comparator.comparingLong(key -> key < 600_000 ? key : key ^ 0x155));
    try (MapOutputs maps = fourMaps()) {
      assertThat(assertAsStock(maps, false)).contains(IN_JAVA);
    }
  }

  /** By its bytes the odd key comes last, so its whole run waits, and all neighbours look right. */
  @Test
  void aKeyThatHoldsItsRunBackIsFoundAtTheRunsHead() throws Exception {
    long odd = 5_000_000;
    install(Comparator.comparingLong(key -> key == odd ? 700_000 : key));
    Records oddKey = out -> out.collect(new LongWritable(odd), new BytesWritable(), 0);
    try (MapOutputs maps = fourMaps().addSorted(keys(9000, 1_000_000).then(oddKey))) {
      assertThat(assertAsStock(maps, false)).contains(IN_JAVA);
    }
  }

  @Test
  void anOrderThatNoGuessFitsIsMergedByTheComparator() throws Exception {
    install(Comparator.comparingLong(Long::reverse));
    try (MapOutputs maps = fourMaps()) {
      assertThat(assertAsStock(maps, false)).contains(IN_JAVA);
    }
  }

  /** With distinct keys and one pass, taking the least head each time allows only one result. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void unsortedInputComesAsUnderStock(boolean ownComparator) throws Exception {
    if (ownComparator) {
      install(Comparator.naturalOrder());
    }
    try (MapOutputs maps = new MapOutputs(conf)) {
      for (int map = 0; map < 3; map++) {
        int offset = map;
        maps.addAsEmitted(out -> {
          for (int i = 0; i < 30_000; i++) {
            long key = 3L * (i < 20_000 ? i : i ^ 5) + offset;
            out.collect(new LongWritable(key), new BytesWritable(), 0);
          }
        });
      }
      assertAsStock(maps, false);
    }
  }

  @Test
  void aComparatorThatContradictsItselfLosesNoRecord() throws Exception {
    try (MapOutputs maps = fourMaps()) {
      List<List<ByteBuffer>> stocks = StockOracle.stockRecords(maps);
      Random random = new Random(1);
      install((a, b) -> random.nextInt(20_000) == 0 ? 1 : Long.compare(a, b));
      try (ReduceRun run = ReduceRun.spillway(maps).locally()) {
        StockOracle.assertSameRecords(ReduceRun.drain(run.shuffle()), stocks);
      }
    }
  }

  @Test
  void whatTheComparatorThrowsReachesTheReducerUntouched() throws Exception {
    RuntimeException thrown = new ArithmeticException();
    try (MapOutputs maps = fourMaps()) {
      install((a, b) -> {
        if (a > 900_000) {
          throw thrown;
        }
        return Long.compare(a, b);
      });
      try (ReduceRun run = ReduceRun.spillway(maps).locally()) {
        RawKeyValueIterator records = run.shuffle();
        assertThatThrownBy(() -> ReduceRun.drain(records)).isSameAs(thrown);
        run.assertNothingLeft();
      }
    }
  }
}
