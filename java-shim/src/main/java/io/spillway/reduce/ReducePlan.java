package io.spillway.reduce;

import io.spillway.plan.CodecChoice;
import io.spillway.plan.OrderChoice;
import io.spillway.plan.Settings;
import io.spillway.plan.Storage;
import io.spillway.plan.TaskJvm;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** What of one reduce task runs natively, and why. It needs neither a task nor the library. */
public final class ReducePlan {
  public final RecordTypes types;
  public final OrderChoice order;
  public final CodecChoice codec;
  public final ReduceMemory memory;
  public final Storage storage;
  public final boolean verify;

  /** Why the task cannot run natively, or null if it can. */
  public final String obstacle;

  final TaskJvm jvm;

  private ReducePlan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    this.jvm = jvm;
    types = new RecordTypes(job);
    order = new OrderChoice(types);
    codec = new CodecChoice(job);
    memory = new ReduceMemory(job, jvm);
    storage = new Storage(job);
    verify = settings.verify;
    String own = settings.obstacle(job, jvm);
    obstacle = own != null ? own : storage.obstacle != null ? storage.obstacle : codec.obstacle();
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
    return "order "
        + order.description()
        + "; codec "
        + codec.description()
        + (storage.encrypted ? "; encrypted" : "")
        + (verify ? "; verified" : "")
        + "; memory "
        + memory.description();
  }
}
