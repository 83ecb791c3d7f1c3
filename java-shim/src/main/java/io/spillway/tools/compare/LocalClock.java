package io.spillway.tools.compare;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.tools.probe.ProcessCpu;

/** Times one side's tasks on the local runner, which only tells how many are running. */
final class LocalClock {
  private int running;
  private long sampledAt;
  private long nanos;
  private long cpuAtStart;
  private long cpuMillis;

  void sample(int nowRunning) {
    long now = System.nanoTime();
    nanos += running * (now - sampledAt);
    if (running == 0 && nowRunning > 0) {
      cpuAtStart = ProcessCpu.millis();
    } else if (running > 0 && nowRunning == 0) {
      cpuMillis += ProcessCpu.millis() - cpuAtStart;
    }
    running = nowRunning;
    sampledAt = now;
  }

  /** Summed over the tasks. */
  long millis() {
    return NANOSECONDS.toMillis(nanos);
  }

  /** Of the whole process, while any of the tasks ran. */
  long cpuMillis() {
    return cpuMillis;
  }
}
