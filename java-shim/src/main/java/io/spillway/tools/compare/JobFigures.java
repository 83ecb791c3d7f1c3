package io.spillway.tools.compare;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.TaskCounter;

/** What one run of one job did. The driver's process writes it as JSON, and compare reads it. */
final class JobFigures {
  static final String SPILLWAY_GROUP = "Spillway";

  String id;
  String name;
  boolean local;
  int reducers;
  int sortMb;
  String outputFolder;
  boolean finished;
  boolean succeeded;
  String failure;
  int mapPercent;
  int reducePercent;

  /** Summed over the map tasks. Null, like the others, where Hadoop did not tell. */
  Long mapMillis;

  Long mapCpuMillis;
  Long jobMillis;

  /** By group, then by name. */
  Map<String, Map<String, Long>> counters = new LinkedHashMap<>();

  long counter(String group, String counter) {
    return counters.containsKey(group) ? counters.get(group).getOrDefault(counter, 0L) : 0;
  }

  long counter(TaskCounter counter) {
    return counter(TaskCounter.class.getName(), counter.name());
  }

  long nativeTasks() {
    return counter(SPILLWAY_GROUP, "NATIVE_TASKS");
  }

  long fallbackTasks() {
    return counter(SPILLWAY_GROUP, "FALLBACK_TASKS");
  }

  long nativeCombinerTasks() {
    return counter(SPILLWAY_GROUP, "NATIVE_COMBINER_TASKS");
  }
}
