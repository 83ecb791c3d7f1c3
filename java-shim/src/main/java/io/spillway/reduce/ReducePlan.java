package io.spillway.reduce;

import io.spillway.plan.Settings;
import io.spillway.plan.Storage;
import io.spillway.plan.TaskJvm;
import io.spillway.plan.TaskPlan;
import io.spillway.record.JobCombiner;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** What of one reduce task runs natively, and why. It needs neither a task nor the library. */
public final class ReducePlan extends TaskPlan {
  public final ReduceMemory memory;

  final TaskJvm jvm;

  private ReducePlan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    super(job, settings, jvm, ownObstacle(job));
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
      throw invalidSetting(e);
    }
  }

  /**
   * Stock otherwise writes all of its input at least once, and the native shuffle writes no more.
   */
  private static String ownObstacle(JobConf job) {
    if (!Storage.limitsDisk(job)) {
      return null;
    }
    String limited = "the job limits its use of local disks, and ";
    if (job.getFloat(MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, 0) > 0) {
      return limited + MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT + " lets stock write less";
    }
    return JobCombiner.usesOldApi(job) ? limited + "stock combines what it writes" : null;
  }

  @Override
  public String toString() {
    return describe("", memory);
  }
}
