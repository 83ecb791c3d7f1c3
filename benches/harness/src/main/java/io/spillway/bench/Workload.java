package io.spillway.bench;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** One row of the benchmark: a mapper, the job's settings, and the speed to reach. */
final class Workload {
  final String name;
  final String title;
  final Map<String, String> settings = new LinkedHashMap<>();

  /** Records, or bytes of text for word count. */
  long size;

  /** The ratio to reach, of the kind that its table's goal names. */
  double target = 1;

  /** The workload that this one has ten times the records or maps of, or null. */
  Workload tenthOfIt;

  boolean runsPeers = true;
  boolean oneCore;
  boolean overHttp;
  boolean fallsBack;
  private boolean fullHeap;
  private int heapMegabytes;

  /** The first letters of the jars that the job needs beside Hadoop's. */
  final List<String> jars = new ArrayList<>();

  Workload(String name, String title) {
    this.name = name;
    this.title = title;
    container(1024, 820);
    set(MRJobConfig.IO_SORT_MB, 100);
    set(MRJobConfig.NUM_REDUCES, 16);
    set("mapred.mapper.new-api", true);
    set("mapred.reducer.new-api", true);
    set("spillway.mode", "strict");
  }

  Workload maps(Class<? extends Mappers.Mapper> mapper, long size, Class<?> key, Class<?> value) {
    this.size = size;
    return set(Mappers.MAPPER, mapper)
        .set(MRJobConfig.MAP_OUTPUT_KEY_CLASS, key)
        .set(MRJobConfig.MAP_OUTPUT_VALUE_CLASS, value);
  }

  Workload set(String setting, Object value) {
    settings.put(setting, value instanceof Class ? ((Class<?>) value).getName() : value.toString());
    return this;
  }

  /** The combiner must keep each key's total count, by which the output is checked. */
  Workload combiner(Class<?> combiner) {
    boolean newApi = Reducer.class.isAssignableFrom(combiner);
    return set(newApi ? MRJobConfig.COMBINE_CLASS_ATTR : "mapred.combiner.class", combiner)
        .set(Digest.SUMMED, true);
  }

  Workload comparator(Class<?> comparator) {
    return set(MRJobConfig.KEY_COMPARATOR, comparator);
  }

  Workload codec(Class<?> codec) {
    return set(MRJobConfig.MAP_OUTPUT_COMPRESS, true)
        .set(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, codec);
  }

  Workload needs(String... jarNames) {
    jars.addAll(Arrays.asList(jarNames));
    return this;
  }

  Workload target(double ratio) {
    target = ratio;
    return this;
  }

  Workload container(int megabytes, int heap) {
    heapMegabytes = heap;
    return set(MRJobConfig.MAP_MEMORY_MB, megabytes).set(MRJobConfig.REDUCE_MEMORY_MB, megabytes);
  }

  /** All of the heap is resident from the start, as it is once a task has churned through it. */
  Workload withFullHeap() {
    fullHeap = true;
    return this;
  }

  List<String> heapFlags() {
    String size = heapMegabytes + "m";
    return fullHeap
        ? Arrays.asList("-Xmx" + size, "-Xms" + size, "-XX:+AlwaysPreTouch")
        : Arrays.asList("-Xmx" + size);
  }

  /** The reducers pass their records on to no output. */
  Workload reducers(int count) {
    return set(MRJobConfig.NUM_REDUCES, count)
        .set(MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR, NullOutputFormat.class);
  }

  Workload oldApi() {
    return set("mapred.mapper.new-api", false)
        .set("mapred.reducer.new-api", false)
        .set("mapred.output.format.class", org.apache.hadoop.mapred.lib.NullOutputFormat.class);
  }

  /** Stock would take too long over it, so only Spillway and the floor run. */
  Workload tenTimes(Workload base) {
    tenthOfIt = base;
    runsPeers = false;
    return this;
  }

  /** Hadoop's own fetchers copy the map outputs from servers on loopback. */
  Workload overHttp() {
    overHttp = true;
    return this;
  }

  Workload onOneCore() {
    oneCore = true;
    return this;
  }

  /** A task's third attempt, which Spillway hands to stock. */
  Workload fallingBack() {
    fallsBack = true;
    return set("spillway.mode", "auto").set(TimedTask.ATTEMPT, 2);
  }

  /** A size as the tables show it. */
  String describe(long amount) {
    DecimalFormat plain =
        new DecimalFormat("#,##0.##", DecimalFormatSymbols.getInstance(Locale.ROOT));
    if (readsText()) {
      return plain.format((double) amount / 1e6) + " MB";
    }
    return amount < 1_000_000 ? plain.format(amount) : plain.format((double) amount / 1e6) + " M";
  }

  boolean readsText() {
    return settings.get(Mappers.MAPPER).equals(Mappers.Words.class.getName());
  }
}
