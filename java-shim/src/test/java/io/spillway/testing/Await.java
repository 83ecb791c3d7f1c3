package io.spillway.testing;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Waits for what another thread is to do, for longer than any busy machine should need. */
public final class Await {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(90);

  private Await() {}

  public static void until(String what, Callable<Boolean> condition) throws Exception {
    for (long start = System.nanoTime(); !condition.call(); Thread.sleep(5)) {
      if (System.nanoTime() - start > PATIENCE_NANOS) {
        throw new AssertionError("Waited in vain until " + what);
      }
    }
  }

  /** Waits until a task has reported no progress for so long. */
  public static void silence(int millis, Callable<Boolean> takeProgress) throws Exception {
    until(
        "progress ends",
        () -> {
          takeProgress.call();
          Thread.sleep(millis);
          return !takeProgress.call();
        });
  }
}
