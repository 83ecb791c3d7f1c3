package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertSorted;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.Model;
import io.spillway.testing.Outcome;
import io.spillway.testing.RawRecord;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.XorCodec;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Comparators that look like LongWritable's own on any sample, and are not. */
class FooledGuessTest {
  private static final int COUNT = 90_000;

  /** Ordinary keys are below this, and rare ones a little above. */
  private static final long RARE = 1 << 20;

  enum Trick {
    RARE_KEY_SORTS_FIRST_AND_COMES_FIRST,
    RARE_KEY_SORTS_FIRST_AND_COMES_MIDWAY,
    RARE_KEY_SORTS_FIRST_AND_COMES_LAST,
    /** The same bytes never meet, but the job calls two keys that lie far apart equal. */
    RARE_KEY_EQUALS_A_COMMON_ONE,
    /** Each run of partition 1 has one key at most, so only the merge can be wrong. */
    WRONG_ONLY_BETWEEN_SPILLS,
    /** The low bits are ignored, but not in rare keys. */
    RARE_KEYS_BREAK_A_TIE;

    /** Keys are ordered, and grouped, by this number. */
    long rank(long key) {
      switch (this) {
        case RARE_KEY_EQUALS_A_COMMON_ONE:
          return key == RARE ? 5 : key;
        case WRONG_ONLY_BETWEEN_SPILLS:
          return key >= RARE ? 3 * RARE - key : key;
        case RARE_KEYS_BREAK_A_TIE:
          return key >= RARE ? 3 * RARE - key : key / 2;
        default:
          return key == RARE ? -1 : key;
      }
    }

    void emitRareKeys(int position, Records.Sink out) throws IOException, InterruptedException {
      if (this == WRONG_ONLY_BETWEEN_SPILLS) {
        if (position % (COUNT / 2 - 1) == 0) {
          out.collect(new LongWritable(RARE + position), new IntWritable(1), 1);
        }
      } else if (position == rarePosition()) {
        for (long key : new long[] {5, RARE, RARE + 1, 5, RARE}) {
          out.collect(new LongWritable(key), new IntWritable(1), 0);
        }
      }
    }

    private int rarePosition() {
      if (this == RARE_KEY_SORTS_FIRST_AND_COMES_FIRST) {
        return 0;
      }
      return this == RARE_KEY_SORTS_FIRST_AND_COMES_MIDWAY ? COUNT / 2 : COUNT - 1;
    }
  }

  /** Emits the negated count, so that a second pass can tell counts from the mapper's values. */
  public static final class CountingCombiner
      extends Reducer<LongWritable, IntWritable, LongWritable, IntWritable> {
    @Override
    protected void reduce(LongWritable key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int fresh = 0;
      int counted = 0;
      for (IntWritable value : values) {
        fresh += value.get() > 0 ? 1 : 0;
        counted += Math.min(value.get(), 0);
      }
      context.getCounter("test", "fresh values").increment(fresh);
      context.getCounter("test", counted == 0 ? "first calls" : "second calls").increment(1);
      context.write(key, new IntWritable(counted - fresh));
    }
  }

  @ParameterizedTest
  @EnumSource(Trick.class)
  void theOrderIsStillTheJobs(Trick trick) throws Exception {
    assertThat(assertAsModel(job(trick, 1), records(trick)).spillsBeforeFlush).isGreaterThan(1);
    assertAsModel(job(trick, 16), records(trick));
  }

  @ParameterizedTest
  @EnumSource(Trick.class)
  void aCombinerSeesEachGroupOfALoneSpillOnce(Trick trick) throws Exception {
    Outcome outcome = combineAndCheckCounts(trick, job(trick, 16));
    assertThat(outcome.counter("test", "first calls")).isEqualTo(size(outcome));
    assertThat(outcome.counter("test", "second calls")).isZero();
    assertOneRecordPerGroup(trick, outcome);
  }

  @ParameterizedTest
  @EnumSource(Trick.class)
  void aCombinerThatSkipsTheMergeSeesEachRecordOnce(Trick trick) throws Exception {
    JobConf conf = job(trick, 1);
    conf.setInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, 1000);
    Outcome outcome = combineAndCheckCounts(trick, conf);
    assertThat(outcome.counter("test", "first calls")).isEqualTo(size(outcome));
    assertThat(outcome.counter("test", "second calls")).isZero();
  }

  @ParameterizedTest
  @EnumSource(Trick.class)
  void aCombinerInTheMergeSeesEachGroupOnce(Trick trick) throws Exception {
    Outcome outcome = combineAndCheckCounts(trick, job(trick, 1));
    assertThat(outcome.counter("test", "second calls")).isEqualTo(size(outcome));
    assertOneRecordPerGroup(trick, outcome);
  }

  /** A merge that is checked before the cipher and the codec must be able to start them again. */
  @ParameterizedTest
  @ValueSource(classes = {SnappyCodec.class, XorCodec.class})
  void aMergeIsRedoneUnderCompressionAndEncryption(Class<? extends CompressionCodec> codec)
      throws Exception {
    JobConf conf = job(Trick.WRONG_ONLY_BETWEEN_SPILLS, 1);
    conf.setMapOutputCompressorClass(codec);
    Confs.encrypt(conf, 128);
    assertAsModel(conf, records(Trick.WRONG_ONLY_BETWEEN_SPILLS));
  }

  @Test
  void anOversizedRecordMayBeTheRareOne() throws Exception {
    JobConf conf = blobJob(1);
    ScriptedComparator.install(
        conf, comparingLong((LongWritable key) -> key.get() == 0 ? Long.MIN_VALUE : key.get()));
    Records rare = out -> out.collect(new LongWritable(0), new BytesWritable(new byte[2 << 20]), 0);
    assertAsModel(conf, blobs(50_000, 4, 1).then(rare).then(blobs(20_000, 4, 1)));
  }

  private static JobConf job(Trick trick, int sortMegabytes) {
    JobConf conf = Confs.job(LongWritable.class, IntWritable.class, 2);
    conf.setInt(MRJobConfig.IO_SORT_MB, sortMegabytes);
    ScriptedComparator.install(conf, comparingLong((LongWritable key) -> trick.rank(key.get())));
    return conf;
  }

  private static Records records(Trick trick) {
    return out -> {
      Random random = new Random(1);
      for (int i = 0; i < COUNT; i++) {
        out.collect(new LongWritable(random.nextInt(COUNT)), new IntWritable(i + 1), 0);
        trick.emitRareKeys(i, out);
      }
    };
  }

  private static Outcome combineAndCheckCounts(Trick trick, JobConf conf) throws Exception {
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, CountingCombiner.class, Reducer.class);
    Outcome outcome = Outcome.ofSpillway(conf, records(trick));
    assertSorted(conf, outcome.partitions);
    Model model = new Model(conf, records(trick));
    assertThat(outcome.counter("test", "fresh values")).isEqualTo(model.records());
    for (int partition = 0; partition < 2; partition++) {
      Map<Long, Integer> unmatched = new HashMap<>();
      for (RawRecord record : model.partitions.get(partition)) {
        unmatched.merge(rank(trick, record), 1, Integer::sum);
      }
      for (RawRecord record : outcome.partitions.get(partition)) {
        unmatched.merge(
            rank(trick, record), record.readValue(new IntWritable()).get(), Integer::sum);
      }
      assertThat(new HashSet<>(unmatched.values())).isSubsetOf(0);
    }
    return outcome;
  }

  private static void assertOneRecordPerGroup(Trick trick, Outcome outcome) {
    for (List<RawRecord> records : outcome.partitions) {
      assertThat(records.stream().map(record -> rank(trick, record)).distinct().count())
          .isEqualTo(records.size());
    }
  }

  private static long rank(Trick trick, RawRecord record) {
    return trick.rank(record.readKey(new LongWritable()).get());
  }

  private static long size(Outcome outcome) {
    return outcome.partitions.stream().mapToLong(List::size).sum();
  }
}
