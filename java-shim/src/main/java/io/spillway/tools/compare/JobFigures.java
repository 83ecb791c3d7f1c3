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

  /** Whether the job has a combiner that is not known to be an exact fold. */
  boolean inexactCombiner;

  boolean finished;
  boolean succeeded;
  String failure;
  int mapPercent;
  int reducePercent;

  /** Summed over the tasks. Null, like the others, where Hadoop did not tell. */
  Long mapMillis;

  Long mapCpuMillis;
  Long reduceMillis;
  Long reduceCpuMillis;
  Long jobMillis;

  /** By group, then by name. */
  Map<String, Map<String, Long>> counters = new LinkedHashMap<>();

  long counter(String group, String counter) {
    return counters.containsKey(group) ? counters.get(group).getOrDefault(counter, 0L) : 0;
  }

  long counter(TaskCounter counter) {
    return counter(TaskCounter.class.getName(), counter.name());
  }

  long ofSpillway(String counter) {
    return counter(SPILLWAY_GROUP, counter);
  }
}
