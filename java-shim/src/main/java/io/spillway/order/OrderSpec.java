package io.spillway.order;

/** The twin of Rust's {@code OrderSpec}. */
public final class OrderSpec {
  final boolean known;
  final KeyOrder order;

  public OrderSpec(boolean known, KeyOrder order) {
    this.known = known;
    this.order = order;
  }
}
