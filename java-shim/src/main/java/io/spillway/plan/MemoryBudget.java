package io.spillway.plan;

import org.apache.hadoop.mapreduce.MRJobConfig;

/** How much memory Rust may use. It is outside the heap, which does not shrink to make room. */
public final class MemoryBudget extends Choice {
  /**
   * A task's JVM measures about 80 MB beside its heap and the tables below; the rest is a margin.
   */
  private static final long JVM_OVERHEAD_MB = 110;

  /** G1's tables measure 3.9% of a full heap, and the parallel collector's far less. */
  private static final long OVERHEAD_PERCENT_OF_HEAP = 4;

  private static final long LEAST_ROOM_MB = 16;

  /** In bytes. */
  public final long budget;

  /** In bytes; zero if there is none. */
  public final long container;

  MemoryBudget(StockSettings stock, TaskJvm jvm) {
    container = jvm.container;
    long wanted = stock.buffer >> 20;
    long heap = jvm.heap >> 20;
    long overhead = JVM_OVERHEAD_MB + heap * OVERHEAD_PERCENT_OF_HEAP / 100;
    long room = container == 0 ? Long.MAX_VALUE : (container >> 20) - heap - overhead;
    budget = Math.max(0, Math.min(wanted, room)) << 20;
    if (room >= Math.max(wanted, LEAST_ROOM_MB)) {
      description = wanted + " MB, from " + MRJobConfig.IO_SORT_MB;
      return;
    }
    description =
        Math.max(0, room)
            + " MB, which is what a container of "
            + (container >> 20)
            + " MB leaves beside a heap of "
            + heap
            + " MB and "
            + overhead
            + " MB for the JVM";
    advice =
        "lower -Xmx or enlarge the container by "
            + (Math.max(wanted, LEAST_ROOM_MB) - room)
            + " MB; the heap no longer holds the sort buffer";
    if (room < LEAST_ROOM_MB) {
      obstacle =
          "it needs " + LEAST_ROOM_MB + " MB of memory and has " + description + "; " + advice;
    }
  }
}
