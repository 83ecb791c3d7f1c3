package io.spillway.bench;

import java.util.Locale;

/** What is timed, in the order in which it runs. */
enum Contestant {
  /** The task without the work that Spillway replaces. */
  FLOOR("Floor", "#cfd3d8"),
  /** Stock, set up to keep a reducer's input in the heap. */
  TUNED("Tuned", "#a3a9b3"),
  STOCK("Stock", "#6b7280"),
  NATIVETASK("NativeTask", "#e69f00"),
  /** Spillway's collector with stock's shuffle. */
  MAPSIDE("Map side only", "#56b4e9"),
  /** Another build of Spillway. */
  OTHER("Other jar", "#009e73"),
  SPILLWAY("Spillway", "#0072b2");

  final String title;
  final String colour;

  Contestant(String title, String colour) {
    this.title = title;
    this.colour = colour;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean isPeer() {
    return this == TUNED || this == STOCK || this == NATIVETASK;
  }

  /** Whether it is a whole build of Spillway, whose figures are the point of a run. */
  boolean isBuild() {
    return this == OTHER || this == SPILLWAY;
  }

  boolean usesSpillway() {
    return isBuild() || this == MAPSIDE;
  }
}
