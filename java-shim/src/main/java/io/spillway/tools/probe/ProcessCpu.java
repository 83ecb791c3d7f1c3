package io.spillway.tools.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** The CPU time of this process and of its children that have ended, such as Streaming's. */
public final class ProcessCpu {
  /** Linux counts in hundredths of a second on every platform that Spillway supports. */
  private static final int MILLIS_PER_TICK = 10;

  /** Where utime, stime, cutime and cstime stand among the fields after the command's name. */
  private static final int[] TIME_FIELDS = {11, 12, 13, 14};

  private ProcessCpu() {}

  /** Zero where the system does not tell. */
  public static long millis() {
    try {
      String stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat")), ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1);
      long ticks = 0;
      for (int field : TIME_FIELDS) {
        ticks += Long.parseLong(fields[field]);
      }
      return ticks * MILLIS_PER_TICK;
    } catch (IOException e) {
      return 0;
    }
  }
}
