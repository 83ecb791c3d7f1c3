package io.spillway.tools.compare;

import io.spillway.tools.probe.Probes;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.TaskType;

/** The two halves of a job, and the counters that tell of each. */
enum Side {
  MAP("map", TaskType.MAP, JobCounter.MILLIS_MAPS, "_TASKS", Probes.MAP_ORDER),
  REDUCE(
      "reduce", TaskType.REDUCE, JobCounter.MILLIS_REDUCES, "_REDUCE_TASKS", Probes.REDUCE_ORDER);

  final String noun;
  final TaskType taskType;
  final JobCounter millis;
  final String nativeTasks;
  final String fallbackTasks;
  final String orderPrefix;

  Side(String noun, TaskType taskType, JobCounter millis, String tasks, String orderPrefix) {
    this.noun = noun;
    this.taskType = taskType;
    this.millis = millis;
    this.nativeTasks = "NATIVE" + tasks;
    this.fallbackTasks = "FALLBACK" + tasks;
    this.orderPrefix = orderPrefix;
  }
}
