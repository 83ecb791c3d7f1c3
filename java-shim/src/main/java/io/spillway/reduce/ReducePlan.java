package io.spillway.reduce;

import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.plan.TaskPlan;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** What of one reduce task runs natively, and why. It needs neither a task nor the library. */
public final class ReducePlan extends TaskPlan {
  public final ReduceMemory memory;

  final TaskJvm jvm;

  private ReducePlan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    super(job, settings, jvm, null);
    this.jvm = jvm;
    memory = new ReduceMemory(job, jvm);
  }

  /**
   * Plans one attempt of a reduce task.
   *
   * @throws IOException for a setting that no shuffle could run with
   */
  public static ReducePlan of(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    try {
      return new ReducePlan(job, settings, jvm);
    } catch (RuntimeException e) {
      // This is how Hadoop's getters report a missing class or a malformed value.
      throw new IOException("Invalid job setting: " + e, e);
    }
  }

  @Override
  public String toString() {
    return describe("", memory);
  }
}
