package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.spillway.testing.Confs;
import io.spillway.testing.KeyKind;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class BuiltInKeysTest {
  @ParameterizedTest
  @EnumSource(KeyKind.class)
  void edgeValuesAreOrderedAsStockAcrossSpills(KeyKind kind) throws Exception {
    assertAsStock(kind.job(IntWritable.class, 2), numbered(60_000, 2, kind::next));
  }

  static Stream<Arguments> patterns() {
    return Stream.of(
        pattern("equal", i -> 7),
        pattern("sorted", i -> i),
        pattern("reversed", i -> -i),
        pattern("organ pipe", i -> Math.min(i, SPILLING - i)),
        pattern("saw", i -> i % 1000),
        pattern("sorted but for the last", i -> (i + 1) % SPILLING));
  }

  @ParameterizedTest
  @MethodSource("patterns")
  void patternsThatHurtQuicksortAreOrdered(IntUnaryOperator pattern) throws Exception {
    assertAsModel(intJob(), ints(pattern));
  }

  @ParameterizedTest
  @MethodSource("patterns")
  void patternsTakeNLogNCallsOfAnUnguessableOrder(IntUnaryOperator pattern) throws Exception {
    JobConf conf = intJob();
    AtomicLong calls =
        ScriptedComparator.install(conf, Comparator.comparingInt(BuiltInKeysTest::zigzag));
    Outcome outcome = Outcome.ofSpillway(conf, ints(pattern));
    assertThat(calls).hasValueLessThan(40L * SPILLING);
    assertMatchesModel(conf, outcome, ints(pattern));
  }

  @Test
  void keysThatAreEachAPrefixOfTheNextAreOrdered() throws Exception {
    JobConf conf = wordJob(1);
    conf.setInt(MRJobConfig.IO_SORT_MB, 200);
    // A sort that recursed for each eight shared bytes would overflow its stack here.
    assertAsModel(conf, numbered(2000, 1, random -> new Text(new byte[random.nextInt(50_000)])));
  }

  /** Sorts by length first. */
  public static final class ShortestFirst extends Text {
    @Override
    public int compareTo(BinaryComparable other) {
      int byLength = Integer.compare(getLength(), other.getLength());
      return byLength != 0 ? byLength : super.compareTo(other);
    }
  }

  @Test
  void aSubclassOfABuiltInKeyKeepsItsOwnOrder() throws Exception {
    assertAsStock(
        Confs.job(ShortestFirst.class, IntWritable.class, 2),
        numbered(
            50_000,
            2,
            random -> {
              ShortestFirst key = new ShortestFirst();
              key.set(word(random, random.nextInt(9)));
              return key;
            }));
  }

  public static final class Descending extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return super.compare(b, bStart, bLength, a, aStart, aLength);
    }
  }

  @Test
  void aSubclassOfABuiltInComparatorKeepsItsOwnOrder() throws Exception {
    JobConf conf = wordJob(2);
    conf.setOutputKeyComparatorClass(Descending.class);
    assertAsStock(conf, words(50_000, 2));
  }

  @Test
  void aComparatorRegisteredOverABuiltInOneIsUsed() throws Exception {
    WritableComparator builtIn = WritableComparator.get(Text.class);
    WritableComparator.define(Text.class, new Descending());
    try {
      assertAsStock(wordJob(2), words(50_000, 2));
    } finally {
      WritableComparator.define(Text.class, builtIn);
    }
  }

  @Test
  void aBuiltInComparatorMayBeSetOnAnotherKeyClass() throws Exception {
    JobConf conf = Confs.job(LongWritable.class, IntWritable.class, 2);
    conf.setOutputKeyComparatorClass(IntWritable.Comparator.class);
    assertAsStock(conf, numbered(50_000, 2, KeyKind.LONG::next));
  }

  private static JobConf intJob() {
    return Confs.job(IntWritable.class, IntWritable.class, 1);
  }

  private static int zigzag(IntWritable key) {
    return key.get() ^ 0x55;
  }

  private static Arguments pattern(String name, IntUnaryOperator keyAt) {
    return arguments(named(name, keyAt));
  }

  private static Records ints(IntUnaryOperator keyAt) {
    return out -> {
      for (int i = 0; i < SPILLING; i++) {
        out.collect(new IntWritable(keyAt.applyAsInt(i)), new IntWritable(i), 0);
      }
    };
  }
}
