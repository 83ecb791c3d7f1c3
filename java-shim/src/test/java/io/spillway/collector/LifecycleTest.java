package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertSameRecords;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.MapRun;
import io.spillway.testing.Model;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class LifecycleTest {
  private final JobConf conf = wordJob(2);

  @ParameterizedTest
  @ValueSource(ints = {0, 100, SPILLING})
  void flushAndCloseMayBeRepeated(int count) throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      words(count, 2).emit(run);
      run.collector.flush();
      run.collector.flush();
      run.collector.close();
      assertMatchesModel(conf, Outcome.ofSpillway(run, Records.NONE), words(count, 2));
      assertThat(run.log.containing("Spillway summary: ")).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, SPILLING})
  void closeWithoutFlushLeavesNothing(int count) throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      words(count, 2).emit(run);
      run.collector.close();
      run.assertNothingLeft();
    }
  }

  /** The mapper gets ahead of a slow first sort, and ends around the time the buffer fills. */
  @Test
  void flushEndsHoweverFullTheBufferIs() throws Exception {
    for (int count = 700; count <= 1300; count += 30) {
      JobConf slowStart = blobJob(1);
      AtomicBoolean started = new AtomicBoolean();
      ScriptedComparator.install(
          slowStart,
          (LongWritable a, LongWritable b) -> {
            if (!started.getAndSet(true)) {
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(30));
            }
            return a.compareTo(b);
          });
      assertAsModel(slowStart, blobs(count, 1000, 1));
    }
  }

  @Test
  void flushAfterAnAbandoningCloseWritesNoPartialOutput() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      words(SPILLING, 2).emit(run);
      run.collector.close();
      assertThatThrownBy(run.collector::flush)
          .isInstanceOf(IOException.class)
          .hasMessageContaining("closed");
      run.assertNothingLeft();
    }
  }

  @Test
  void collectAfterFlushOrCloseIsRefused() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      words(100, 2).emit(run);
      run.collector.flush();
      assertThatThrownBy(() -> words(1, 2).emit(run)).isInstanceOf(IOException.class);
      run.collector.close();
      assertThatThrownBy(() -> words(1, 2).emit(run)).isInstanceOf(IOException.class);
      assertSameRecords(run.output().read(), new Model(conf, words(100, 2)).partitions);
    }
  }

  @Test
  void aRefusedRecordIsNamedAndHarmsNoOther() throws Exception {
    Records records = words(1000, 2);
    try (MapRun run = MapRun.spillway(conf)) {
      records.emit(run);
      assertRefused(run, new LongWritable(), new IntWritable(), 0, "key", "Text", "LongWritable");
      assertRefused(run, new Text() {}, new IntWritable(), 0, "key", "LifecycleTest$");
      assertRefused(run, new Text(), new Text(), 0, "value", "IntWritable", "Text");
      assertRefused(run, new Text(), new IntWritable(), -1, "partition", "-1");
      assertRefused(run, new Text(), new IntWritable(), 2, "partition", "2");
      assertThatThrownBy(() -> run.collect(null, new IntWritable(), 0))
          .isInstanceOf(NullPointerException.class);
      assertThatThrownBy(() -> run.collect(new Text(), null, 0))
          .isInstanceOf(NullPointerException.class);
      assertMatchesModel(conf, Outcome.ofSpillway(run, records), records.then(records));
    }
  }

  @Test
  void theLogHasOnePlanOneSummaryAndNoRecordContents() throws Exception {
    Outcome outcome =
        assertAsModel(conf, numbered(SPILLING, 2, random -> new Text("secret" + random.nextInt())));
    assertThat(outcome.log.containing("Spillway plan: ")).hasSize(1);
    assertThat(outcome.log.containing("Spillway summary: ")).hasSize(1);
    assertThat(outcome.log.containing("secret")).isEmpty();
  }

  private static void assertRefused(
      MapRun run, Object key, Object value, int partition, String... mentions) {
    assertThatThrownBy(() -> run.collect(key, value, partition))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(mentions);
  }
}
