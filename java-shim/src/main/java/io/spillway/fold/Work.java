package io.spillway.fold;

/**
 * Bounds the time that a proof takes, whatever the class is like. Everything whose cost depends on
 * the class is charged here: reading it, walking its ancestors, running its code, copying a state.
 */
final class Work {
  /** Over all the folds tried for one class. Real folds need a few thousand at most. */
  private static final int LIMIT = 200_000;

  /** So that hashing or comparing a name costs about one unit. */
  private static final int MAX_NAME = 2048;

  /** Parsing this much of a class file costs about as much as running one instruction. */
  private static final int BYTES_PER_UNIT = 16;

  private long done;

  void charge(int units) throws NotProven {
    done += units;
    if (done > LIMIT) {
      throw NotProven.noFold("it is too large to follow, or loops without taking a value");
    }
  }

  void chargeBytes(int count) throws NotProven {
    charge(1 + count / BYTES_PER_UNIT);
  }

  /** For each use of a name from a class file. */
  void chargeName(String name) throws NotProven {
    charge(name.length() > MAX_NAME ? LIMIT : 1);
  }
}
