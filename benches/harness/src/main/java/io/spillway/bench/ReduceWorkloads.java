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
import static org.apache.hadoop.mapreduce.MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA;

import io.spillway.bench.Mappers.KeyPattern;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.streaming.PipeReducer;

/** The rows that time one reduce task. */
final class ReduceWorkloads {
  private static final int MAPS = 50;

  private ReduceWorkloads() {}

  static List<Workload> table() {
    return withOneReducer(
        tera("reduce-terasort", "uncompressed", 5 * M).target(5),
        tera("reduce-terasort-large", "100 maps", 20 * M).set(TimedTask.MAPS, 100).target(5),
        tera("reduce-terasort-snappy", "Snappy", 5 * M).codec(SnappyCodec.class).target(6),
        tera("reduce-terasort-deflate", "DefaultCodec", 5 * M).codec(DefaultCodec.class).target(13),
        tera("reduce-1000-maps", "1,000 maps", 5 * M).set(TimedTask.MAPS, 1_000).target(3.5),
        tera("reduce-4-maps", "4 maps", 8 * M).set(TimedTask.MAPS, 4).target(2.2),
        longs("reduce-longs", "double values", 15 * M, KeyPattern.RANDOM).target(4.5),
        urls("reduce-urls", 5 * M).target(4.5),
        words("reduce-words", "no combiner", 128).target(4.2),
        words("reduce-words-summed", "summed by the maps", 128)
            .combiner(IntSumReducer.class)
            .target(2.5),
        visits("reduce-composite", 5 * M).target(3.5),
        pairs("reduce-composite-raw", 10 * M).target(4.5),
        fields("reduce-keyfield", 3 * M).target(4),
        tera("reduce-startup", "start-up, 4 maps", 1_000).set(TimedTask.MAPS, 4));
  }

  /** Spillway reads a large local file in place, which a reducer on a cluster cannot do. */
  static List<Workload> overHttp() {
    return withOneReducer(
        tera("http-terasort", "uncompressed", 5 * M).overHttp(),
        tera("http-terasort-snappy", "Snappy", 5 * M).codec(SnappyCodec.class).overHttp(),
        tera("http-1000-maps", "1,000 maps", 5 * M).set(TimedTask.MAPS, 1_000).overHttp(),
        longs("http-longs", "double values", 15 * M, KeyPattern.RANDOM).overHttp(),
        visits("http-composite", 5 * M).overHttp());
  }

  /** One thing changed at a time. A row must be no slower than stock. */
  static List<Workload> untuned() {
    Workload growth = tera("reduce-growth", "uncompressed", 2 * M);
    return withOneReducer(
        tera("reduce-lz4", "LZ4", 2 * M).codec(Lz4Codec.class),
        tera("reduce-gzip", "Gzip", 500_000).codec(GzipCodec.class),
        tera("reduce-bzip2", "BZip2", 100_000).codec(BZip2Codec.class),
        tera("reduce-zstd", "ZStandard", M).codec(ZStandardCodec.class),
        tera("reduce-own-codec", "own codec", 2 * M).codec(UserClasses.OwnCodec.class),
        tera("reduce-encrypted", "encrypted", 2 * M).set(MR_ENCRYPTED_INTERMEDIATE_DATA, true),
        tera("reduce-old-api", "old API", 2 * M).oldApi(),
        names("reduce-streaming", "Streaming, with cat as the reducer", 2 * M)
            .oldApi()
            .set("mapred.reducer.class", PipeReducer.class)
            .set("stream.reduce.streamprocessor", shellCommand("cat"))
            .needs("hadoop-streaming"),
        tera("reduce-verify", "spillway.verify", 2 * M).set("spillway.verify", true),
        tera("reduce-one-core", "one core", 2 * M).onOneCore(),
        names("reduce-large-values", "10 KB values", 30_000).set(Mappers.VALUE_BYTES, 10_000),
        longs("reduce-skewed", "skewed", 4 * M, KeyPattern.SKEWED),
        longs("reduce-presorted", "presorted", 4 * M, KeyPattern.SORTED),
        longs("reduce-few-keys", "ten distinct", 4 * M, KeyPattern.FEW),
        names("reduce-unguessable", "Comparator that reads backwards", 2 * M)
            .comparator(Comparators.BySuffix.class),
        tera("reduce-10000-maps", "10,000 maps", 2 * M).set(TimedTask.MAPS, 10_000),
        tera("reduce-slow-reducer", "slow reducer", 500_000)
            .set(MRJobConfig.REDUCE_CLASS_ATTR, Combiners.SlowReducer.class),
        tera("reduce-full-heap", "full heap, -Xmx900m", 2 * M).container(1024, 900).withFullHeap(),
        tera("reduce-fallback", "falling back to stock", 2 * M).fallingBack(),
        growth,
        tera("reduce-growth-10x", "ten times the records", 20 * M).tenTimes(growth),
        tera("reduce-growth-10x-maps", "ten times the records and maps", 20 * M)
            .set(TimedTask.MAPS, 10 * MAPS)
            .tenTimes(growth));
  }

  private static List<Workload> withOneReducer(Workload... rows) {
    for (Workload row : rows) {
      row.settings.putIfAbsent(TimedTask.MAPS, Integer.toString(MAPS));
      row.reducers(1);
    }
    return Arrays.asList(rows);
  }
}
