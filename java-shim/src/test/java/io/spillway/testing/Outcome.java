package io.spillway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;

/** What a successful map task left behind, held in memory. */
public final class Outcome {
  public final List<List<RawRecord>> partitions;
  public final CapturedLog log;

  /** How many spill files were on disk when the mapper ended. One more may have been under way. */
  public final int spillsBeforeFlush;

  private final Counters counters;

  /** Runs the stock collector. */
  public static Outcome ofStock(JobConf conf, Records records) throws Exception {
    try (MapRun run = MapRun.stock(conf)) {
      return new Outcome(run, records);
    }
  }

  /** Runs Spillway, and asserts that it ran natively and left a sound output and nothing else. */
  public static Outcome ofSpillway(JobConf conf, Records records) throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      return ofSpillway(run, records);
    }
  }

  /** The same, for a run that the caller started and will close. */
  public static Outcome ofSpillway(MapRun run, Records records) throws Exception {
    Outcome outcome = new Outcome(run, records);
    MapOutput output = run.output();
    output.assertFetchable();
    assertThat(run.files()).containsExactlyInAnyOrder(output.dataFile, output.indexFile);
    assertThat(outcome.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES))
        .as("MAP_OUTPUT_MATERIALIZED_BYTES")
        .isEqualTo(output.dataFile.length());
    assertThat(outcome.counter("NATIVE_TASKS")).as("NATIVE_TASKS").isEqualTo(1);
    assertThat(outcome.counter("FALLBACK_TASKS")).as("FALLBACK_TASKS").isZero();
    return outcome;
  }

  /** Finishes {@code run} with {@code records}, asserting nothing. */
  public Outcome(MapRun run, Records records) throws Exception {
    records.emit(run);
    spillsBeforeFlush = run.spillFiles().size();
    partitions = run.finish(Records.NONE).read();
    counters = run.counters();
    log = run.log;
  }

  public long counter(TaskCounter name) {
    return counters.findCounter(name).getValue();
  }

  /** A counter of the group "Spillway". */
  public long counter(String name) {
    return counter("Spillway", name);
  }

  public long counter(String group, String name) {
    return counters.findCounter(group, name).getValue();
  }
}
