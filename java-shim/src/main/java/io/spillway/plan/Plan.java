package io.spillway.plan;

/** How one map task will run. {@link Planner} makes it, and it never changes. */
public final class Plan {
  public final RecordTypes types;
  public final StockSettings stock;
  public final OrderChoice order;
  public final CombinerChoice combiner;
  public final CodecChoice codec;
  public final MemoryBudget memory;
  public final boolean encrypted;
  public final boolean verify;

  /** Why the task cannot run natively, or null if it can. */
  public final String obstacle;

  Plan(
      RecordTypes types,
      StockSettings stock,
      OrderChoice order,
      CombinerChoice combiner,
      CodecChoice codec,
      MemoryBudget memory,
      boolean encrypted,
      boolean verify,
      String obstacle) {
    this.types = types;
    this.stock = stock;
    this.order = order;
    this.combiner = combiner;
    this.codec = codec;
    this.memory = memory;
    this.encrypted = encrypted;
    this.verify = verify;
    this.obstacle = obstacle;
  }

  @Override
  public String toString() {
    return "order "
        + order.description
        + "; combiner "
        + combiner.description
        + "; codec "
        + codec.description
        + (encrypted ? "; encrypted" : "")
        + (verify ? "; verified" : "")
        + "; memory "
        + memory.description;
  }
}
