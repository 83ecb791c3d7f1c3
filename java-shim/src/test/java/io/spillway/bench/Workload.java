package io.spillway.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** One row of the benchmark: a mapper, the job's settings, and the speed to reach. */
final class Workload {
  final String name;
  final String title;
  final Map<String, String> settings = new LinkedHashMap<>();

  /** Records, or bytes of text for word count. */
  long size;

  /** A peer's wall time over Spillway's. */
  double target = 1;

  boolean targetIsAgainstBestPeer;
  boolean runsPeers = true;
  boolean oneCore;
  boolean fallsBack;
  int heapMegabytes = 820;

  /** The first letters of the jars that the job needs beside Hadoop's. */
  final List<String> jars = new ArrayList<>();

  Workload(String name, String title) {
    this.name = name;
    this.title = title;
    set(MRJobConfig.MAP_MEMORY_MB, 1024);
    set(MRJobConfig.IO_SORT_MB, 100);
    set(MRJobConfig.NUM_REDUCES, 16);
    set("mapred.mapper.new-api", true);
    set("mapred.reducer.new-api", true);
    set("spillway.mode", "strict");
  }

  Workload maps(Class<? extends Mappers.Mapper> mapper, long size, Class<?> key, Class<?> value) {
    this.size = size;
    return set(TimedTask.MAPPER, mapper)
        .set(MRJobConfig.MAP_OUTPUT_KEY_CLASS, key)
        .set(MRJobConfig.MAP_OUTPUT_VALUE_CLASS, value);
  }

  Workload set(String setting, Object value) {
    settings.put(setting, value instanceof Class ? ((Class<?>) value).getName() : value.toString());
    return this;
  }

  Workload combiner(Class<?> combiner) {
    return set(MRJobConfig.COMBINE_CLASS_ATTR, combiner);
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

  Workload timesBestPeer(double ratio) {
    targetIsAgainstBestPeer = true;
    target = ratio;
    return this;
  }

  Workload timesStock(double ratio) {
    target = ratio;
    return this;
  }

  Workload container(int megabytes, int heap) {
    heapMegabytes = heap;
    return set(MRJobConfig.MAP_MEMORY_MB, megabytes);
  }

  Workload onOneCore() {
    oneCore = true;
    return this;
  }

  Workload withoutPeers() {
    runsPeers = false;
    return this;
  }

  /** A task's third attempt, which Spillway hands to stock. */
  Workload fallingBack() {
    fallsBack = true;
    return set("spillway.mode", "auto").set(TimedTask.ATTEMPT, 2);
  }

  boolean readsText() {
    return settings.get(TimedTask.MAPPER).equals(Mappers.Words.class.getName());
  }
}
