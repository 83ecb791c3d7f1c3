package io.spillway.reduce;

import io.spillway.plan.Choice;
import io.spillway.plan.TaskJvm;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** How much native memory holds a reduce task's segments and its merge. It takes no heap. */
public final class ReduceMemory extends Choice {
  /** Without a container nothing says what the machine can spare. Beyond this, files do as well. */
  private static final long WITHOUT_CONTAINER = 256 << 20;

  /** Enough to merge ten Snappy or LZ4 files at once, as stock does however little it buffers. */
  private static final long LEAST = 4 << 20;

  /** In bytes. */
  public final long budget;

  ReduceMemory(JobConf job, TaskJvm jvm) {
    float share =
        job.getFloat(
            MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT,
            MRJobConfig.DEFAULT_SHUFFLE_INPUT_BUFFER_PERCENT);
    long base = job.getLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, jvm.heap);
    long stocks = Math.max(LEAST, (long) (base * (double) share));
    boolean contained = jvm.container != null;
    long room = contained ? Math.max(TaskJvm.LEAST_NATIVE, jvm.nativeRoom()) : WITHOUT_CONTAINER;
    budget = Math.min(stocks, room);
    description = "up to " + (budget >> 20) + " MB of native memory";
    if (stocks <= room) {
      description += ", from " + MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT;
    } else if (contained) {
      description += ", which is what " + jvm.describeRoom();
    }
  }
}
