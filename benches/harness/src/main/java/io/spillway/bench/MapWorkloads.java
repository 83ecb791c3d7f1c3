package io.spillway.bench;

import static io.spillway.bench.Workloads.M;
import static io.spillway.bench.Workloads.fields;
import static io.spillway.bench.Workloads.longs;
import static io.spillway.bench.Workloads.names;
import static io.spillway.bench.Workloads.pairs;
import static io.spillway.bench.Workloads.shellCommand;
import static io.spillway.bench.Workloads.tera;
import static io.spillway.bench.Workloads.urls;
import static io.spillway.bench.Workloads.visits;
import static io.spillway.bench.Workloads.words;
import static org.apache.hadoop.mapreduce.MRJobConfig.IO_SORT_MB;
import static org.apache.hadoop.mapreduce.MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA;
import static org.apache.hadoop.mapreduce.MRJobConfig.NUM_REDUCES;

import io.spillway.bench.Mappers.KeyPattern;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.streaming.PipeCombiner;

/** The rows that time one map task. */
final class MapWorkloads {
  private MapWorkloads() {}

  static List<Workload> table() {
    return Arrays.asList(
        words("wordcount", "IntSumReducer", 128).combiner(IntSumReducer.class).target(2.7),
        words("wordcount-own", "own sum class", 128).combiner(Combiners.Sum.class).target(2.7),
        words("wordcount-callback", "combiner called back", 128)
            .combiner(Combiners.CappedSum.class)
            .target(2.3),
        words("wordcount-plain", "no combiner", 128).target(2.1),
        words("wordcount-5000", "5,000 reducers", 128)
            .combiner(IntSumReducer.class)
            .set(NUM_REDUCES, 5_000)
            .target(2.6),
        tera("terasort", "uncompressed", 5 * M).target(4),
        tera("terasort-snappy", "Snappy", 5 * M).codec(SnappyCodec.class).target(4),
        tera("terasort-lz4", "LZ4", 5 * M).codec(Lz4Codec.class).target(3),
        tera("terasort-deflate", "DefaultCodec", 1_500_000).codec(DefaultCodec.class).target(10),
        longs("longs", "double values", 15 * M, KeyPattern.RANDOM).target(5),
        urls("urls", 5 * M).target(3.5),
        visits("composite", 3 * M).target(6.5),
        pairs("composite-raw", 8 * M).target(8),
        fields("keyfield", 1_500_000).target(4),
        new Workload("avro", "Avro record key")
            .maps(ClientKeys.Avro.class, 2 * M, Object.class, LongWritable.class)
            .needs("avro-mapred")
            .target(5),
        new Workload("pig", "Pig's secondary-sort key")
            .maps(ClientKeys.Pig.class, 2 * M, Object.class, Object.class)
            .needs("pig-", "joda-time")
            .target(5),
        new Workload("two-strings", "Key of two strings, LongSumReducer")
            .maps(OwnTypeMappers.Routes.class, 6 * M, UserClasses.Route.class, LongWritable.class)
            .combiner(LongSumReducer.class)
            .target(12),
        tera("startup", "start-up", 1_000));
  }

  /** One thing changed at a time. Unless it says more, a row must be no slower than stock. */
  static List<Workload> untuned() {
    Workload growth = tera("growth", "uncompressed", 2 * M);
    return Arrays.asList(
        keys("null", NullWritable.class),
        keys("boolean", BooleanWritable.class),
        keys("byte", ByteWritable.class),
        keys("short", ShortWritable.class),
        keys("int", IntWritable.class),
        keys("vint", VIntWritable.class),
        keys("vlong", VLongWritable.class),
        keys("float", FloatWritable.class),
        keys("double", DoubleWritable.class),
        keys("md5", MD5Hash.class),
        keys("bytes", BytesWritable.class),
        keys("hive", HiveKey.class).needs("hive-exec"),
        keys("hbase", ImmutableBytesWritable.class).needs("hbase-"),
        names("key-text", "Text keys", 2 * M),
        longs("key-decreasing", "decreasing order", 3 * M, KeyPattern.RANDOM)
            .comparator(LongWritable.DecreasingComparator.class),
        tera("gzip", "Gzip", 400_000).codec(GzipCodec.class),
        tera("bzip2", "BZip2", 100_000).codec(BZip2Codec.class),
        tera("zstd", "ZStandard", M).codec(ZStandardCodec.class),
        tera("own-codec", "own codec", 1_500_000).codec(UserClasses.OwnCodec.class),
        tera("encrypted", "encrypted", 1_500_000)
            .set(MR_ENCRYPTED_INTERMEDIATE_DATA, true)
            .target(3),
        words("float-fold", "float sum", 32)
            .set("mapreduce.map.output.value.class", FloatWritable.class)
            .combiner(Combiners.FloatSum.class),
        words("old-api", "old API", 32).oldApi().combiner(Combiners.OldApiSum.class),
        tera("verify", "spillway.verify", 2 * M).set("spillway.verify", true),
        names("ignoring-case", "Case-insensitive comparator", 700_000)
            .comparator(Comparators.IgnoringCase.class)
            .target(1.5),
        names("unguessable", "Comparator that reads backwards", 2 * M)
            .comparator(Comparators.BySuffix.class)
            .target(1.5),
        tera("one-reducer", "1 reducer", 2 * M).set(NUM_REDUCES, 1),
        tera("many-reducers", "20,000 reducers", M).set(NUM_REDUCES, 20_000),
        names("large-values", "10 KB values", 50_000).set(Mappers.VALUE_BYTES, 10_000),
        longs("presorted", "presorted", 4 * M, KeyPattern.SORTED),
        longs("all-equal", "all equal", 8 * M, KeyPattern.EQUAL),
        longs("cyclic", "cyclic", 4 * M, KeyPattern.CYCLIC),
        longs("skewed", "skewed", 4 * M, KeyPattern.SKEWED),
        longs("few-keys", "ten distinct", 4 * M, KeyPattern.FEW),
        tera("slow-mapper", "slow mapper", 0)
            .maps(Mappers.SlowTera.class, M, Text.class, Text.class),
        tera("small-buffer", "16 MB buffer", 1_500_000).set(IO_SORT_MB, 16),
        tera("large-buffer", "1 GB buffer", 2_500_000).set(IO_SORT_MB, 1024).container(3072, 1640),
        tera("full-heap", "full heap", 2 * M).withFullHeap(),
        tera("large-heap", "-Xmx1000m in 1,024 MB", 3 * M).container(1024, 1000).target(4),
        tera("one-core", "one core", 1_500_000).onOneCore(),
        words("one-core-wordcount", "one core", 32).combiner(IntSumReducer.class).onOneCore(),
        tera("fallback", "falling back to stock", 2 * M).fallingBack(),
        growth,
        tera("growth-10x", "ten times the records", 20 * M).tenTimes(growth));
  }

  /** Jobs on which a collector could easily shuffle, write or compute more than stock does. */
  static List<Workload> costs() {
    return Arrays.asList(
        tallies("average", "Averaging combiner", 3_200_000, 100_000)
            .combiner(Combiners.Average.class)
            .set(Digest.SUMMED, false),
        tallies("sum-count", "Sum and count combiner", 3_900_000, 100_000)
            .combiner(Combiners.TallySum.class),
        tallies("sum-count-300", "Sum and count, 200-byte values, 300 MB buffer", 2 * M, 100_000)
            .combiner(Combiners.TallySum.class)
            .set(Mappers.VALUE_BYTES, 200)
            .set(IO_SORT_MB, 300),
        tallies("costly-setup", "Combiner with a costly setup, 50 reducers", 3_900_000, 100_000)
            .combiner(Combiners.CostlySetup.class)
            .set(NUM_REDUCES, 50),
        tallies("streaming-combiner", "Streaming's Python combiner, 100 reducers", 4 * M, 100_000)
            .set(MRJobConfig.MAP_OUTPUT_VALUE_CLASS, Text.class)
            .oldApi()
            .combiner(PipeCombiner.class)
            .set(
                "stream.combine.streamprocessor",
                shellCommand("python3 '" + Options.ROOT.resolve("benches/harness/sum.py") + "'"))
            .set(NUM_REDUCES, 100)
            .needs("hadoop-streaming"),
        tallies("fits-in-memory", "Combiner, output that fits stock's buffer", 400_000, 1_000)
            .combiner(Combiners.TallySum.class)
            .set(Mappers.VALUE_BYTES, 165),
        tallies("compressible", "LZ4, records that compress well", M, 1_000)
            .set(Mappers.VALUE_BYTES, 200)
            .codec(Lz4Codec.class),
        names("long-key", "One 15 MB key, then 100-byte records", 10 * M)
            .set(Mappers.FIRST_KEY_BYTES, 15 * M)
            .set(Mappers.VALUE_BYTES, 85),
        names("long-key-small-buffer", "One 7 MB key, tiny records, 10 MB buffer", 4 * M)
            .set(Mappers.FIRST_KEY_BYTES, 7 * M)
            .set(Mappers.VALUE_BYTES, 1)
            .set(IO_SORT_MB, 10),
        new Workload("unused-fields", "Key of an int and 7 KB, compared by the int")
            .maps(
                OwnTypeMappers.Documents.class,
                40_000,
                UserClasses.Document.class,
                IntWritable.class)
            .comparator(Comparators.ByLeadingInt.class),
        names("five-ranks", "Distinct keys in five ranks", 500_000)
            .comparator(Comparators.FiveRanks.class));
  }

  private static Workload tallies(String name, String title, long records, int keys) {
    return new Workload(name, title)
        .maps(OwnTypeMappers.Tallies.class, records, Text.class, Combiners.Tally.class)
        .set(OwnTypeMappers.DISTINCT_KEYS, keys);
  }

  private static Workload keys(String name, Class<?> key) {
    return new Workload("key-" + name, key.getSimpleName() + " keys")
        .maps(RandomKeys.class, 2_500_000, key, LongWritable.class);
  }
}
