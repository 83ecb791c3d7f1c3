package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertSameOutput;
import static io.spillway.testing.Samples.bytes;
import static io.spillway.testing.Samples.pick;

import io.spillway.keys.HungryComparator;
import io.spillway.testing.Confs;
import io.spillway.testing.KeyKind;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.XorCodec;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random mixtures of everything. For a longer search, set the system property "seeds". */
class RandomizedTest {
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 40));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void anyJobIsAsStock(int seed) throws Exception {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    KeyKind kind = pick(random, KeyKind.values());
    int partitions = pick(random, 1, 2, 7, 60);
    JobConf conf = kind.job(BytesWritable.class, partitions);
    conf.setInt(MRJobConfig.IO_SORT_MB, pick(random, 1, 1, 2, 5, 32));
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, pick(random, 0.1f, 0.3f, 0.8f, 1f));
    if (random.nextInt(3) == 0) {
      conf.setMapOutputCompressorClass(
          pick(random, SnappyCodec.class, Lz4Codec.class, DefaultCodec.class, XorCodec.class));
    }
    if (random.nextInt(4) == 0) {
      Confs.encrypt(conf, pick(random, 128, 256));
    }
    if (random.nextInt(3) == 0) {
      ScriptedComparator.install(conf, usersOrder(random));
    } else if (conf.getMapOutputKeyClass() == Text.class && random.nextBoolean()) {
      conf.setOutputKeyComparatorClass(HungryComparator.class);
    }
    Records records = records(random, kind, partitions);
    Outcome ours = assertAsModel(conf, records);
    // Under -Xcheck:jni, stock takes seconds to compress what it spills.
    conf.setCompressMapOutput(false);
    // At a threshold of 1, stock sometimes corrupts its own buffer.
    conf.unset(MRJobConfig.MAP_SORT_SPILL_PERCENT);
    assertSameOutput(conf, ours, Outcome.ofStock(conf, records));
  }

  private static Comparator<WritableComparable<Object>> usersOrder(Random random) {
    Comparator<WritableComparable<Object>> natural = WritableComparable::compareTo;
    return pick(
        random,
        natural,
        natural.reversed(),
        Comparator.comparingInt(key -> Arrays.hashCode(WritableUtils.toByteArray(key)) % 1000));
  }

  private static Records records(Random shape, KeyKind kind, int partitions) {
    int longestValue = pick(shape, 0, 4, 30, 300, 20_000);
    int count = shape.nextInt(pick(shape, 20_000, 4_000_000) / (longestValue + 40) + 2);
    // The share of repeats changes half way, as it does between the files of one split.
    int[] distinct = {pick(shape, 1, 50, 5000, 1 << 30), pick(shape, 1, 50, 5000, 1 << 30)};
    int oversizedAt = shape.nextInt(5 * count + 1);
    long seed = shape.nextLong();
    return out -> {
      Random random = new Random(seed);
      for (int i = 0; i < count; i++) {
        long keySeed = new SplittableRandom(random.nextInt(distinct[2 * i / count])).nextLong();
        int length =
            i == oversizedAt ? random.nextInt(1_500_000) : random.nextInt(longestValue + 1);
        out.collect(
            kind.next(new Random(keySeed)),
            new BytesWritable(bytes(random, length)),
            random.nextInt(1 + random.nextInt(partitions)));
      }
    };
  }
}
