package io.spillway.combine;

import static io.spillway.combine.Combining.NATIVE;
import static io.spillway.combine.Combining.PARTITIONS;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.calledBack;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static io.spillway.combine.Combining.word;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.fold.Numeric;
import io.spillway.fold.Source;
import io.spillway.testing.Differential;
import io.spillway.testing.Outcome;
import io.spillway.testing.RawRecord;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every fold on every value class, written as a user would and run in Rust. */
class NativeFoldsTest {
  private static final String KEEP_ONE = "$write(key, $it.next());";
  private static final Source KEEP_TEXT = new Source(true, Text.class, KEEP_ONE);
  private static final Source KEEP_NULL = new Source(false, NullWritable.class, KEEP_ONE);
  private static final List<Source> ARITHMETIC = new ArrayList<>();
  private static final List<Source> KEEP_NUMBER = new ArrayList<>();

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    for (Numeric type : Numeric.values()) {
      add(type, "0", "a += v.get();");
      add(type, "$it.next().get()", "a = Math.min(a, v.get());");
      add(type, "-1", "a = Math.max(a, v.get());");
      if (type.isFloating()) {
        add(type, "$B.MAX_VALUE", "if (v.get() < a) a = v.get();");
        add(type, "0", "if (v.get() <= a) a = v.get();");
        add(type, "$B.NEGATIVE_INFINITY", "if (v.get() > a) a = v.get();");
        add(type, "-1", "if (v.get() >= a) a = v.get();");
      }
      KEEP_NUMBER.add(new Source(type.isFloating(), type, KEEP_ONE));
    }
    List<Source> all = new ArrayList<>();
    Stream.concat(all(), Stream.of(KEEP_TEXT, KEEP_NULL)).forEach(all::add);
    Source.compile(all, folder);
  }

  private static void add(Numeric type, String start, String update) {
    String code = "$p a = " + start + "; $each " + update + " } $write(key, new $W(a));";
    ARITHMETIC.add(new Source(ARITHMETIC.size() % 2 == 0, type, code));
  }

  static Stream<Source> arithmetic() {
    return ARITHMETIC.stream();
  }

  static Stream<Source> all() {
    return Stream.concat(arithmetic(), KEEP_NUMBER.stream());
  }

  /** Stock shuffles a key's values, so the reference here is the class itself, called back. */
  @ParameterizedTest
  @MethodSource("all")
  void edgeValuesFoldAsInJava(Source source) throws Exception {
    Number[] edges = source.numeric.edges();
    int n = edges.length;
    Records everyTriple =
        out -> {
          for (int place = 1; place <= n * n; place *= n) {
            // The keys from n cubed on get only one value.
            for (int key = 0; key < n * n * n + (place == 1 ? n : 0); key++) {
              out.collect(word(key), source.numeric.of(edges[key / place % n]), key % PARTITIONS);
            }
          }
        };
    JobConf conf = job(source.compiled, source.valueClass);
    Outcome ours = Outcome.ofSpillway(conf, everyTriple);
    Outcome java = Outcome.ofSpillway(calledBack(conf), everyTriple);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(java.counter(NATIVE)).isZero();
    assertSameResults(source, conf, ours, java);
  }

  /** The keys go from repeated to nearly unique and back, which turns grouping off and on. */
  @ParameterizedTest
  @MethodSource("arithmetic")
  void manySpillsFoldAsStock(Source source) throws Exception {
    Number[] edges = source.numeric.edges();
    Records records =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 70_000; i++) {
            int key = random.nextInt(i < 10_000 || i > 60_000 ? 500 : 100_000);
            // Order must not matter: floats stay exact, or are all one edge value under their key.
            Number value =
                !source.numeric.isFloating()
                    ? (Number) (random.nextLong() >> random.nextInt(64))
                    : key % 7 == 0
                        ? edges[edges.length - 1 - key % 3]
                        : (Number) (random.nextInt(99) / 4.0 - 9);
            out.collect(word(key), source.numeric.of(value), key % PARTITIONS);
          }
        };
    JobConf conf = withMinSpills(job(source.compiled, source.valueClass), 2);
    Outcome ours = Outcome.ofSpillway(conf, records);
    assertSameResults(source, conf, ours, Outcome.ofStock(conf, records));
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    assertThat(ours.counter(TaskCounter.COMBINE_INPUT_RECORDS))
        .as("folded in several steps")
        .isGreaterThan(70_000);
  }

  /**
   * Where Java's integer sum wraps, ours takes more records, which a reducer adds up to the same.
   */
  private static void assertSameResults(Source source, JobConf conf, Outcome ours, Outcome java) {
    if (source.numeric.isFloating() || !source.toString().contains("+=")) {
      Differential.assertSameOutput(conf, ours, java);
    } else {
      Differential.assertSorted(conf, ours.partitions);
      assertThat(wrappedTotals(source, ours)).isEqualTo(wrappedTotals(source, java));
    }
  }

  private static Map<String, Long> wrappedTotals(Source source, Outcome outcome) {
    boolean narrow = source.valueClass.getName().contains("Int");
    Map<String, Long> totals = new HashMap<>();
    for (RawRecord record :
        outcome.partitions.stream().flatMap(List::stream).toArray(RawRecord[]::new)) {
      long value = Long.parseLong(record.readValue((Writable) source.numeric.of(0)).toString());
      totals.merge(
          record.readKey(new Text()).toString(), value, (a, b) -> narrow ? (int) (a + b) : a + b);
    }
    return totals;
  }

  @Test
  void keepOneKeepsTheFirstValueAcrossSpills() throws Exception {
    int keys = 6_000;
    Records firsts =
        out -> {
          Random random = new Random(1);
          for (int key = 0; key < keys; key++) {
            int length = key % 1000 == 0 ? 150_000 : random.nextInt(99);
            out.collect(word(key), new Text(Samples.word(random, length)), key % PARTITIONS);
          }
        };
    Records repeated =
        out -> {
          firsts.emit(out);
          for (int i = 0; i < 10 * keys; i++) {
            out.collect(word(i % keys), new Text("later " + i), i % PARTITIONS);
          }
        };
    JobConf conf = job(KEEP_TEXT.compiled, Text.class);
    Outcome ours = Outcome.ofSpillway(conf, repeated);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
    Differential.assertSameRecords(ours.partitions, Outcome.ofStock(conf, firsts).partitions);
  }

  @Test
  void keysWithoutValuesAreDeduplicatedInEachPartition() throws Exception {
    Records records =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 150_000; i++) {
            out.collect(word(random.nextInt(30_000)), NullWritable.get(), i % PARTITIONS);
          }
        };
    Outcome ours = assertSameAsStock(job(KEEP_NULL.compiled, NullWritable.class), records);
    assertThat(ours.counter(NATIVE)).isEqualTo(1);
  }
}
