package io.spillway.bench;

import static io.spillway.bench.TimedTask.print;

import org.apache.hadoop.fs.FileSystem;

/** Measures this process from the moment that it is made. */
final class Stopwatch {
  private final double cpuAtStart = Machine.cpuSeconds();
  private final long start = System.nanoTime();

  void stopAndPrint() {
    long nanos = System.nanoTime() - start;
    printUsageSince(cpuAtStart);
    print("wall", nanos / 1e9);
  }

  /** Bytes written are as Hadoop counts them for a task's write limit. */
  @SuppressWarnings("deprecation")
  static void printUsageSince(double cpuSeconds) {
    print("cpu", Machine.cpuSeconds() - cpuSeconds);
    print("rss", Machine.peakResidentMegabytes());
    print(
        "written",
        FileSystem.getAllStatistics().stream()
            .mapToLong(FileSystem.Statistics::getBytesWritten)
            .sum());
  }
}
