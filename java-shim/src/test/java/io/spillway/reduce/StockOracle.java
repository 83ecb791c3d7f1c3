package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Holds Spillway's merge against that of Hadoop's own {@code Shuffle}. */
final class StockOracle {
  private static final Comparator<List<ByteBuffer>> BY_BYTES =
      Comparator.<List<ByteBuffer>, ByteBuffer>comparing(record -> record.get(0))
          .thenComparing(record -> record.get(1));

  private StockOracle() {}

  /** Asserts stock's records, order and counters, locally or over HTTP. Returns the summary. */
  static String assertAsStock(MapOutputs maps, boolean overHttp) throws Exception {
    try (ReduceRun run = ReduceRun.spillway(maps)) {
      assertAsStock(maps, ReduceRun.drain((overHttp ? run.overHttp() : run.locally()).shuffle()));
      String summary = run.summary();
      assertThat(run.counter("NATIVE_REDUCE_TASKS")).isEqualTo(1);
      assertThat(run.counter(TaskCounter.MERGED_MAP_OUTPUTS)).isEqualTo(maps.files.size());
      assertThat(run.counter(TaskCounter.FAILED_SHUFFLE)).isZero();
      run.assertNothingLeft();
      return summary;
    }
  }

  /** The order among equal keys is free. */
  static void assertAsStock(MapOutputs maps, List<List<ByteBuffer>> ours) throws Exception {
    List<List<ByteBuffer>> stocks = stockRecords(maps);
    assertSameRecords(ours, stocks);
    RawComparator<?> order = maps.conf.getOutputKeyComparator();
    for (int i = 0; i < ours.size(); i++) {
      byte[] our = ours.get(i).get(0).array();
      byte[] stock = stocks.get(i).get(0).array();
      if (order.compare(our, 0, our.length, stock, 0, stock.length) != 0) {
        throw new AssertionError("Key " + i + " of " + ours.size() + " is not stock's");
      }
    }
  }

  static List<List<ByteBuffer>> stockRecords(MapOutputs maps) throws Exception {
    try (ReduceRun stock = ReduceRun.stock(maps)) {
      return ReduceRun.drain(stock.locally().shuffle());
    }
  }

  static void assertSameRecords(List<List<ByteBuffer>> ours, List<List<ByteBuffer>> stocks) {
    assertThat(ours.size()).as("records").isEqualTo(stocks.size());
    assertThat(sorted(ours).equals(sorted(stocks))).as("the same records").isTrue();
  }

  private static List<List<ByteBuffer>> sorted(List<List<ByteBuffer>> records) {
    List<List<ByteBuffer>> sorted = new ArrayList<>(records);
    sorted.sort(BY_BYTES);
    return sorted;
  }
}
