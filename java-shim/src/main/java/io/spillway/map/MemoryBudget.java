package io.spillway.map;

import io.spillway.plan.Choice;
import io.spillway.plan.Container;
import io.spillway.plan.TaskJvm;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Where a map task keeps what stock keeps in its buffer: in native memory as far as the container
 * has room, and beyond that in the heap that stock's buffer would have taken.
 */
public final class MemoryBudget extends Choice {
  /** Batches and blocks on their way, which come on top of what holds records. */
  private static final long WORKING_BYTES = 4 << 20;

  /** What holds one of stock's runs has to be this much larger than the run, as stock's is. */
  private static final double LARGEST_RUN_SHARE = 0.8;

  /** The twin of Rust's {@code Memory}, which describes the fields. They are in bytes. */
  public static final class Sizes {
    public final long wanted;
    public final long mostNative;
    public final long leastNative = TaskJvm.LEAST_NATIVE;
    public final long heap;
    public final long mostHeap;
    public final Container container;

    private Sizes(StockSettings stock, TaskJvm jvm) {
      container = jvm.container;
      wanted = Math.max(stock.buffer, (long) (stock.softLimit / LARGEST_RUN_SHARE));
      mostNative = Math.max(leastNative, Math.min(wanted + WORKING_BYTES, jvm.nativeRoom()));
      mostHeap = StockSettings.canRun((int) (stock.buffer >> 20), jvm.heap) ? stock.buffer : 0;
      // Buffers hold records less densely than stock does, and one run is collected while another
      // is combined. A heap that was lowered to make room for native memory loses nothing more.
      heap = Math.min(mostHeap, 2 * Math.max(0, wanted - mostNative));
    }
  }

  public final Sizes sizes;

  MemoryBudget(StockSettings stock, TaskJvm jvm) {
    sizes = new Sizes(stock, jvm);
    description = "up to " + (sizes.mostNative >> 20) + " MB of native memory";
    if (sizes.mostNative >= sizes.wanted) {
      description += ", which holds all of " + MRJobConfig.IO_SORT_MB;
      return;
    }
    description += ", which is what " + jvm.describeRoom();
    description +=
        sizes.heap > 0
            ? ", and up to "
                + (sizes.heap >> 20)
                + " MB of the heap, where stock's buffer would take "
                + (stock.buffer >> 20)
                + " MB"
            : ", and none of the heap, which could not hold stock's buffer";
  }
}
