package io.spillway.bench;

import static io.spillway.bench.Contestant.FLOOR;
import static io.spillway.bench.Contestant.MAPSIDE;
import static io.spillway.bench.Contestant.NATIVETASK;
import static io.spillway.bench.Contestant.TUNED;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** What one figure of a table is the time of. */
enum Kind {
  MAP("one map task", FLOOR, NATIVETASK),
  REDUCE("one reduce task", FLOOR, TUNED),
  LOCAL_JOB("one job on the local runner", MAPSIDE),
  YARN_JOB("one job on YARN", MAPSIDE);

  final String title;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Set<Contestant> contestants =
      EnumSet.of(Contestant.STOCK, Contestant.OTHER, Contestant.SPILLWAY);

  Kind(String title, Contestant... further) {
    this.title = title;
    contestants.addAll(Arrays.asList(further));
  }

  boolean admits(Contestant contestant) {
    return contestants.contains(contestant);
  }

  /**
   * Whether nothing is left to read afterwards, so that a check has to watch the reducer's input.
   */
  boolean isCheckedWhileRunning() {
    return this == REDUCE || this == LOCAL_JOB;
  }
}
