package io.spillway.bench;

import static org.apache.hadoop.mapreduce.MRJobConfig.IO_SORT_MB;
import static org.apache.hadoop.mapreduce.MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA;
import static org.apache.hadoop.mapreduce.MRJobConfig.NUM_REDUCES;
import static org.apache.hadoop.mapreduce.MRJobConfig.PARTITIONER_CLASS_ATTR;

import io.spillway.bench.Mappers.KeyPattern;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Every workload, in two sets. */
final class Workloads {
  static final String GROWTH_BASE = "growth";
  static final String GROWTH_TENFOLD = "growth-10x";

  private static final int M = 1_000_000;

  private Workloads() {}

  static Map<String, List<Workload>> bySet() {
    Map<String, List<Workload>> sets = new LinkedHashMap<>();
    sets.put("table", table());
    sets.put("untuned", untuned());
    return sets;
  }

  /** The rows that have a target against the better of stock and NativeTask. */
  private static List<Workload> table() {
    return Arrays.asList(
        words("wordcount", "IntSumReducer", 128).combiner(IntSumReducer.class).timesBestPeer(2.7),
        words("wordcount-own", "own sum class", 128)
            .combiner(UserClasses.Sum.class)
            .timesBestPeer(2.7),
        words("wordcount-callback", "combiner called back", 128)
            .combiner(UserClasses.CappedSum.class)
            .timesBestPeer(2),
        words("wordcount-plain", "no combiner", 128).timesBestPeer(2),
        words("wordcount-5000", "5,000 reducers", 128)
            .combiner(IntSumReducer.class)
            .set(NUM_REDUCES, 5_000)
            .timesBestPeer(2.3),
        tera("terasort", "uncompressed", 5 * M).timesBestPeer(3),
        tera("terasort-snappy", "Snappy", 5 * M).codec(SnappyCodec.class).timesBestPeer(3),
        tera("terasort-lz4", "LZ4", 5 * M).codec(Lz4Codec.class).timesBestPeer(3),
        tera("terasort-deflate", "DefaultCodec", 1_500_000)
            .codec(DefaultCodec.class)
            .timesBestPeer(5),
        longs("longs", "double values", 15 * M, KeyPattern.RANDOM).timesBestPeer(4),
        new Workload("urls", "URLs with a shared prefix")
            .maps(Mappers.Urls.class, 5 * M, Text.class, LongWritable.class)
            .timesBestPeer(3),
        new Workload("composite", "Composite key, compareTo only")
            .maps(Mappers.Visits.class, 3 * M, UserClasses.Visit.class, IntWritable.class)
            .timesBestPeer(4),
        new Workload("composite-raw", "Composite key, raw comparator")
            .maps(Mappers.Pairs.class, 8 * M, UserClasses.Pair.class, IntWritable.class)
            .comparator(UserClasses.PairOrder.class)
            .timesBestPeer(5),
        new Workload("keyfield", "KeyFieldBasedComparator")
            .maps(Mappers.Fields.class, 1_500_000, Text.class, Text.class)
            .comparator(KeyFieldBasedComparator.class)
            .set(KeyFieldBasedComparator.COMPARATOR_OPTIONS, "-k1,1 -k2,2nr")
            .timesBestPeer(3),
        tera("startup", "only 1,000", 1_000).timesBestPeer(1));
  }

  /** One thing changed at a time. Unless it says more, a row must be no slower than stock. */
  private static List<Workload> untuned() {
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
            .timesStock(3),
        words("float-fold", "float sum", 32)
            .set("mapreduce.map.output.value.class", FloatWritable.class)
            .combiner(UserClasses.FloatSum.class),
        words("old-api", "old API", 32)
            .set("mapred.mapper.new-api", false)
            .set("mapred.reducer.new-api", false)
            .set("mapred.combiner.class", UserClasses.OldApiSum.class),
        tera("verify", "spillway.verify", 2 * M).set("spillway.verify", true),
        names("ignoring-case", "Case-insensitive comparator", 700_000)
            .comparator(UserClasses.IgnoringCase.class)
            .timesStock(1.5),
        names("unguessable", "Comparator that reads backwards", 2 * M)
            .comparator(UserClasses.BySuffix.class)
            .timesStock(1.5),
        tera("one-reducer", "1 reducer", 2 * M).set(NUM_REDUCES, 1),
        tera("many-reducers", "20,000 reducers", M).set(NUM_REDUCES, 20_000),
        names("large-values", "10 KB values", 50_000).set(Mappers.VALUE_BYTES, 10_000),
        longs("presorted", "presorted", 4 * M, KeyPattern.SORTED),
        longs("all-equal", "all equal", 8 * M, KeyPattern.EQUAL),
        longs("cyclic", "cyclic", 4 * M, KeyPattern.CYCLIC),
        tera("slow-mapper", "slow mapper", 0)
            .maps(Mappers.SlowTera.class, M, Text.class, Text.class),
        tera("small-buffer", "16 MB buffer", 1_500_000).set(IO_SORT_MB, 16),
        tera("large-buffer", "1 GB buffer", 2_500_000).set(IO_SORT_MB, 1024).container(3072, 1640),
        tera("one-core", "one core", 1_500_000).onOneCore(),
        words("one-core-wordcount", "one core", 32).combiner(IntSumReducer.class).onOneCore(),
        tera("fallback", "falling back to stock", 2 * M).fallingBack(),
        tera(GROWTH_BASE, "2 M", 2 * M),
        tera(GROWTH_TENFOLD, "20 M", 20 * M).withoutPeers());
  }

  private static Workload words(String name, String title, long megabytes) {
    return new Workload(name, "Word count, " + title)
        .maps(Mappers.Words.class, megabytes * M, Text.class, IntWritable.class);
  }

  private static Workload tera(String name, String title, long records) {
    return new Workload(name, "TeraSort records, " + title)
        .maps(Mappers.Tera.class, records, Text.class, Text.class)
        .set(PARTITIONER_CLASS_ATTR, UserClasses.KeyRanges.class);
  }

  private static Workload longs(String name, String title, long records, KeyPattern pattern) {
    return new Workload(name, "Long keys, " + title)
        .maps(Mappers.Longs.class, records, LongWritable.class, DoubleWritable.class)
        .set(Mappers.KEY_PATTERN, pattern);
  }

  private static Workload names(String name, String title, long records) {
    return new Workload(name, title).maps(Mappers.Names.class, records, Text.class, Text.class);
  }

  private static Workload keys(String name, Class<?> key) {
    return new Workload("key-" + name, key.getSimpleName() + " keys")
        .maps(RandomKeys.class, 2_500_000, key, LongWritable.class);
  }
}
