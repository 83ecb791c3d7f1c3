package io.spillway.map;

import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/**
 * Decides what of a map task runs natively, and says why. It needs neither a task nor the library.
 */
public final class MapPlanner {
  /** Rust keeps about 36 bytes for each partition, and this many fit the least native memory. */
  public static final int MAX_PARTITIONS = 250_000;

  private MapPlanner() {}

  /**
   * Plans one attempt of a map task.
   *
   * @throws IOException for a setting that no collector could run with
   */
  public static MapPlan plan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    try {
      return new MapPlan(job, settings, jvm);
    } catch (RuntimeException e) {
      // This is how Hadoop's getters report a missing class or a malformed value.
      throw new IOException("Invalid job setting: " + e, e);
    }
  }
}
