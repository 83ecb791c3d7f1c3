package io.spillway.bench;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.function.Predicate;

/** A named set of workloads, which is reported as one table. */
final class Table {
  /** The ratio that the rows' targets are for. */
  enum Goal {
    /** The wall time of stock or NativeTask, whichever is less, over Spillway's. */
    BETTER_PEER,
    /** Stock's wall time over Spillway's. */
    STOCK,
    /** Stock's CPU time over Spillway's. */
    STOCK_CPU
  }

  final String name;
  final Kind kind;
  final Goal goal;
  final List<Workload> rows;

  Table(String name, Kind kind, Goal goal, List<Workload> rows) {
    this.name = name;
    this.kind = kind;
    this.goal = goal;
    this.rows = rows;
  }

  Table only(Predicate<Workload> wanted) {
    return new Table(name, kind, goal, rows.stream().filter(wanted).collect(toList()));
  }

  double ratio(Result result) {
    return goal == Goal.BETTER_PEER
        ? result.bestPeerOverOurs("wall")
        : result.stockOverOurs(goal == Goal.STOCK ? "wall" : "cpu");
  }
}
