package io.spillway.bench;

import static org.apache.hadoop.mapreduce.MRJobConfig.PARTITIONER_CLASS_ATTR;

import io.spillway.bench.Mappers.KeyPattern;
import io.spillway.bench.Table.Goal;
import java.io.UnsupportedEncodingException;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;

/** Every table, and the kinds of record that the tables share. */
final class Workloads {
  static final int M = 1_000_000;

  private Workloads() {}

  static List<Table> all() {
    return Arrays.asList(
        new Table("table", Kind.MAP, Goal.BETTER_PEER, MapWorkloads.table()),
        new Table("untuned", Kind.MAP, Goal.STOCK, MapWorkloads.untuned()),
        new Table("costs", Kind.MAP, Goal.STOCK_CPU, MapWorkloads.costs()),
        new Table("reduce", Kind.REDUCE, Goal.STOCK, ReduceWorkloads.table()),
        new Table("http", Kind.REDUCE, Goal.STOCK, ReduceWorkloads.overHttp()),
        new Table("reduce-untuned", Kind.REDUCE, Goal.STOCK, ReduceWorkloads.untuned()),
        new Table("local", Kind.LOCAL_JOB, Goal.STOCK, onLocalRunner()));
  }

  private static List<Workload> onLocalRunner() {
    List<Workload> jobs =
        Arrays.asList(
            tera("local-terasort", "uncompressed", 10 * M).target(5.5),
            tera("local-terasort-snappy", "Snappy", 10 * M).codec(SnappyCodec.class).target(5.5),
            longs("local-longs", "double values", 20 * M, KeyPattern.RANDOM).target(5.5),
            visits("local-composite", 6_400_000).target(4));
    jobs.forEach(job -> job.set(TimedTask.MAPS, 8).reducers(2));
    return jobs;
  }

  /** Each row is named after one of Hadoop's examples. Only its size and its target count. */
  static Table onYarn() {
    return new Table(
        "jobs",
        Kind.YARN_JOB,
        Goal.STOCK_CPU,
        Arrays.asList(
            words("wordcount", "Hadoop's example", 1_000),
            tera("terasort", "Hadoop's example", 10 * M).target(2.5)));
  }

  static Workload words(String name, String title, long megabytes) {
    return new Workload(name, "Word count, " + title)
        .maps(Mappers.Words.class, megabytes * M, Text.class, IntWritable.class);
  }

  static Workload tera(String name, String title, long records) {
    return new Workload(name, "TeraSort records, " + title)
        .maps(Mappers.Tera.class, records, Text.class, Text.class)
        .set(PARTITIONER_CLASS_ATTR, UserClasses.KeyRanges.class);
  }

  static Workload longs(String name, String title, long records, KeyPattern pattern) {
    return new Workload(name, "Long keys, " + title)
        .maps(Mappers.Longs.class, records, LongWritable.class, DoubleWritable.class)
        .set(Mappers.KEY_PATTERN, pattern);
  }

  static Workload names(String name, String title, long records) {
    return new Workload(name, title).maps(Mappers.Names.class, records, Text.class, Text.class);
  }

  static Workload urls(String name, long records) {
    return new Workload(name, "URLs with a shared prefix")
        .maps(Mappers.Urls.class, records, Text.class, LongWritable.class);
  }

  static Workload visits(String name, long records) {
    return new Workload(name, "Composite key, compareTo only")
        .maps(OwnTypeMappers.Visits.class, records, UserClasses.Visit.class, IntWritable.class);
  }

  static Workload pairs(String name, long records) {
    return new Workload(name, "Composite key, raw comparator")
        .maps(OwnTypeMappers.Pairs.class, records, UserClasses.Pair.class, IntWritable.class)
        .comparator(Comparators.PairOrder.class);
  }

  static Workload fields(String name, long records) {
    return new Workload(name, "KeyFieldBasedComparator")
        .maps(Mappers.Fields.class, records, Text.class, Text.class)
        .comparator(KeyFieldBasedComparator.class)
        .set(KeyFieldBasedComparator.COMPARATOR_OPTIONS, "-k1,1 -k2,2nr");
  }

  /** A command as Streaming keeps it in a job's settings. */
  static String shellCommand(String command) {
    try {
      return URLEncoder.encode(command, "UTF-8");
    } catch (UnsupportedEncodingException e) {
      throw new AssertionError(e);
    }
  }
}
