package io.spillway.bench;

import java.util.Locale;

/** The collectors that are timed, in the order in which they run. */
enum Contestant {
  FLOOR("Floor", "#cfd3d8", TimedTask.Discard.class.getName()),
  STOCK("Stock", "#6b7280", "org.apache.hadoop.mapred.MapTask$MapOutputBuffer"),
  NATIVETASK(
      "NativeTask",
      "#e69f00",
      "org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator"),
  SPILLWAY("Spillway", "#0072b2", "io.spillway.NativeCollector");

  final String title;
  final String colour;
  final String collector;

  Contestant(String title, String colour, String collector) {
    this.title = title;
    this.colour = colour;
    this.collector = collector;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean isPeer() {
    return this == STOCK || this == NATIVETASK;
  }
}
