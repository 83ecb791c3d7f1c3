package io.spillway.bridge;

import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptID;

/** Starts one side of a task natively if it can, and otherwise says why stock has to run it. */
public abstract class Startup {
  public enum Route {
    NATIVE,
    FALLBACK,
    OFF
  }

  private final JobConf job;
  private final TaskAttemptID attempt;
  private final String side;

  /** {@code side} is what the log calls stock's part, such as "collector". */
  protected Startup(JobConf job, TaskAttemptID attempt, String side) {
    this.job = job;
    this.attempt = attempt;
    this.side = side;
  }

  /**
   * Plans the task, loads the library and starts. It must leave nothing behind unless it succeeds.
   *
   * @return null, or why the task cannot run natively
   */
  protected abstract String startNatively(Settings settings, TaskJvm jvm)
      throws IOException, ClassNotFoundException;

  /**
   * The caller starts stock unless this returns {@link Route#NATIVE}.
   *
   * @throws IOException for a bad setting of ours, and in strict mode instead of a fallback
   */
  public final Route run() throws IOException, ClassNotFoundException {
    if (Settings.mode(job) == Settings.Mode.OFF) {
      return useStock(Route.OFF, Settings.IS_OFF);
    }
    Settings settings = new Settings(job);
    for (String warning : settings.warnings) {
      Native.LOG.warn(warning);
    }
    boolean strict = settings.mode == Settings.Mode.STRICT;
    String obstacle;
    try {
      TaskJvm jvm = TaskJvm.current(job, attempt.getTaskType(), attempt.getId());
      obstacle = settings.obstacle(job, jvm);
      if (obstacle == null) {
        obstacle = startNatively(settings, jvm);
      }
    } catch (IOException e) {
      if (strict) {
        throw refusal(e.getMessage(), e);
      }
      obstacle = String.valueOf(e.getMessage());
    } catch (ClassNotFoundException | RuntimeException | Error e) {
      if (strict) {
        throw e;
      }
      // If the fault is the job's, stock meets it too, and reports it in its own words.
      obstacle = "starting it failed with " + e;
    }
    if (obstacle != null && strict) {
      throw refusal(obstacle, null);
    }
    return obstacle == null ? Route.NATIVE : useStock(Route.FALLBACK, obstacle);
  }

  private static IOException refusal(String obstacle, Throwable cause) {
    return new IOException("spillway.mode is strict, and Spillway cannot run: " + obstacle, cause);
  }

  private Route useStock(Route route, String why) {
    Native.LOG.info("Spillway is using the stock {}: {}", side, Settings.oneLine(why));
    return route;
  }
}
