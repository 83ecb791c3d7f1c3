package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertSameRecords;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.spillway.testing.Confs;
import io.spillway.testing.Model;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.util.Comparator;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
@SuppressWarnings("UnusedVariable") // These comparators ignore their keys on purpose.
class UnrulyComparatorTest {
  private final JobConf conf = wordJob(2);

  static Stream<Arguments> noTotalOrders() {
    Random random = new Random(1);
    return Stream.of(
        order("random", (a, b) -> random.nextInt(3) - 1),
        order("always less", (a, b) -> -1),
        order("always greater", (a, b) -> 1),
        order("never equal", (a, b) -> a.compareTo(b) < 0 ? -1 : 1),
        order("overflowing", (a, b) -> a.hashCode() - b.hashCode()),
        order("seldom wrong", (a, b) -> random.nextInt(20_000) == 0 ? 1 : a.compareTo(b)));
  }

  @ParameterizedTest
  @MethodSource("noTotalOrders")
  void everyRecordIsKeptInNLogNCalls(Comparator<Text> order) throws Exception {
    AtomicLong calls = ScriptedComparator.install(conf, order);
    Records records = words(SPILLING, 2);
    assertSameRecords(
        Outcome.ofSpillway(conf, records).partitions, new Model(conf, records).partitions);
    assertThat(calls).hasValueLessThan(40L * SPILLING);
  }

  @Test
  void keysThatAreAllEqualKeepEveryRecord() throws Exception {
    ScriptedComparator.install(conf, (a, b) -> 0);
    assertAsModel(conf, words(SPILLING, 2));
  }

  /** Stock's quicksort makes little more than two comparisons a key here. */
  @Test
  void keysInAFewRanksTakeFewComparisons() throws Exception {
    conf.setInt(MRJobConfig.IO_SORT_MB, 32);
    AtomicLong calls =
        ScriptedComparator.install(
            conf, Comparator.comparingInt((Text key) -> Math.floorMod(key.hashCode(), 5)));
    Records records = numbered(SPILLING, 2, random -> new Text(word(random, 12)));
    Outcome outcome = Outcome.ofSpillway(conf, records);
    assertThat(calls).hasValueLessThan(4L * SPILLING);
    assertMatchesModel(conf, outcome, records);
  }

  @Test
  void extremeResultsAreOnlySigns() throws Exception {
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> a.equals(b) ? 0 : a.compareTo(b) > 0 ? Integer.MIN_VALUE : 1 << 16);
    assertAsModel(conf, words(SPILLING, 2));
  }

  /** Stock never compares keys of different partitions, so a job may rely on that. */
  @ParameterizedTest
  @ValueSource(ints = {100, SPILLING})
  void keysOfDifferentPartitionsAreNeverCompared(int count) throws Exception {
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> {
          assertThat(a.charAt(0) == b.charAt(0)).as("same partition").isTrue();
          return a.compareTo(b);
        });
    assertAsStock(
        conf,
        out ->
            words(count, 2).emit((key, value, p) -> out.collect(new Text(p + "" + key), value, p)));
  }

  /** Stock only passes keys that the job emitted, whole. */
  @Test
  void theComparatorSeesOnlyKeysThatWereEmitted() throws Exception {
    JobConf multiples = Confs.job(LongWritable.class, IntWritable.class, 2);
    Set<Long> strangers = ConcurrentHashMap.newKeySet();
    ScriptedComparator.install(
        multiples,
        (LongWritable a, LongWritable b) -> {
          LongStream.of(a.get(), b.get()).filter(key -> key % 1009 != 0).forEach(strangers::add);
          return b.compareTo(a);
        });
    assertAsModel(
        multiples, numbered(SPILLING, 2, random -> new LongWritable(1009L * random.nextInt())));
    assertThat(strangers).isEmpty();
  }

  private static Arguments order(String name, Comparator<Text> order) {
    return arguments(named(name, order));
  }
}
