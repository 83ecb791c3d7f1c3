package io.spillway.plan;

import io.spillway.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** The part of a task's plan that both sides share. A plan never changes. */
public abstract class TaskPlan {
  public final RecordTypes types;
  public final OrderChoice order;
  public final CodecChoice codec;
  public final Storage storage;
  public final boolean verify;

  /** Why the task cannot run natively, or null if it can. */
  public final String obstacle;

  /** {@code ownObstacle} is the side's own, or null. */
  protected TaskPlan(JobConf job, Settings settings, TaskJvm jvm, String ownObstacle)
      throws IOException {
    types = new RecordTypes(job);
    order = new OrderChoice(types);
    codec = new CodecChoice(job);
    storage = new Storage(job, codec.spec.kind);
    verify = settings.verify;
    obstacle = first(settings.obstacle(job, jvm), storage.obstacle, ownObstacle, codec.obstacle());
  }

  /** Hadoop's getters report a missing class or a malformed value with an unchecked exception. */
  protected static IOException invalidSetting(RuntimeException cause) {
    return new IOException("Invalid job setting: " + cause, cause);
  }

  private static String first(String... obstacles) {
    for (String obstacle : obstacles) {
      if (obstacle != null) {
        return obstacle;
      }
    }
    return null;
  }

  /** The plan's line in the log. {@code own} is what only this side has, each part after "; ". */
  protected final String describe(String own, Choice memory) {
    return "order "
        + order.description()
        + own
        + "; codec "
        + codec.description()
        + (storage.encrypted ? "; encrypted" : "")
        + (verify ? "; verified" : "")
        + "; memory "
        + memory.description();
  }
}
