package io.spillway.reduce;

import static io.spillway.reduce.StockOracle.assertAsStock;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.Await;
import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Samples;
import io.spillway.testing.ScriptedComparator;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.concurrent.Callable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Falling back, strict mode, the log and {@code spillway.verify}. */
@Timeout(120)
class ShuffleModesTest {
  private static final String USES_STOCK = "Spillway is using the stock shuffle: ";

  private final JobConf conf = Samples.wordJob(1);

  private MapOutputs twoMaps() throws Exception {
    return new MapOutputs(conf).addSorted(Samples.words(500, 1)).addSorted(Samples.words(90, 1));
  }

  private void assertUsesStock(int attempt, String reason, int fallbacks) throws Exception {
    try (MapOutputs maps = twoMaps();
        ReduceRun run =
            new ReduceRun(ReduceTaskFixture.SPILLWAY, maps, attempt, MapRun.newFolder())) {
      assertAsStock(maps, ReduceRun.drain(run.locally().shuffle()));
      run.plugin.close();
      assertThat(run.log.containing(USES_STOCK)).singleElement().asString().contains(reason);
      assertThat(run.counter("FALLBACK_REDUCE_TASKS")).isEqualTo(fallbacks);
      assertThat(run.counter("NATIVE_REDUCE_TASKS")).isZero();
    }
  }

  @Test
  void offRunsStockWhateverElseIsSet() throws Exception {
    conf.set(Confs.MODE, "off");
    conf.set("spillway.verify", "perhaps");
    conf.set(MRJobConfig.REDUCE_MEMORY_MB, "2g");
    assertUsesStock(0, "spillway.mode is off", 0);
  }

  @Test
  void aThirdAttemptRunsStock() throws Exception {
    conf.set(Confs.MODE, "auto");
    assertUsesStock(2, "attempt 2", 1);
  }

  @Test
  void anObstacleFallsBackInAutoModeAndFailsInStrictMode() throws Exception {
    conf.set(MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES, "plenty");
    try (MapOutputs maps = twoMaps();
        ReduceRun run = ReduceRun.spillway(maps)) {
      assertThatThrownBy(run::init).hasMessageContainingAll("spillway.mode is strict", "plenty");
      run.assertNothingLeft();
    }
    conf.set(Confs.MODE, "auto");
    assertUsesStock(0, "plenty", 1);
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.reduce.input.buffer.percent, 0.9, lets stock write less",
    "mapred.combiner.class, org.apache.hadoop.mapred.lib.IdentityReducer, stock combines"
  })
  void aDiskLimitThatOnlyStockIsSureToKeepFallsBack(String name, String value, String reason)
      throws Exception {
    conf.set(Confs.MODE, "auto");
    conf.set(name, value);
    conf.setLong(MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES, 100 << 20);
    assertUsesStock(0, reason, 1);
  }

  @Test
  void thePlanIsLoggedOnce() throws Exception {
    conf.setMapOutputCompressorClass(SnappyCodec.class);
    try (MapOutputs maps = twoMaps();
        ReduceRun run = ReduceRun.spillway(maps).init()) {
      assertThat(run.log.containing("Spillway reduce plan:"))
          .singleElement()
          .asString()
          .contains("order native for", "SnappyCodec runs natively", "MB of native memory");
    }
  }

  @Test
  void aLongMergeReportsProgressAndAHungReducerDoesNot() throws Exception {
    JobConf job = Samples.blobJob(1);
    MergeTest.starve(job);
    ScriptedComparator.<LongWritable>install(job, Comparator.naturalOrder());
    try (MapOutputs maps = new MapOutputs(job).addSorted(Samples.blobs(30, 1000, 1));
        ReduceRun run = ReduceRun.spillway(maps)) {
      byte[] segment = Files.readAllBytes(maps.files.get(0).toPath());
      for (int map = 0; map < 300; map++) {
        FetchFaultsTest.fetch(run, map, segment, segment.length - 4).commit();
      }
      Callable<Boolean> takeProgress = () -> MapRun.takeProgress(run.fixture.reporter);
      Await.silence(300, takeProgress);
      assertThat(run.finalMerge().next()).isTrue();
      assertThat(takeProgress.call()).isTrue();
      // The merge thread first fills its batches, and tells of what it has read for them.
      Await.silence(400, takeProgress);
    }
  }

  @Test
  void verifyPassesASoundInputAndNoticesAChangedRecord() throws Exception {
    conf.setBoolean("spillway.verify", true);
    try (MapOutputs maps = twoMaps();
        ReduceRun sound = ReduceRun.spillway(maps);
        ReduceRun changed = ReduceRun.spillway(maps)) {
      ReduceRun.drain(sound.locally().shuffle());
      assertThat(sound.log.containing("verified the reducer's input: 590 records")).hasSize(1);
      RawKeyValueIterator records = changed.locally().shuffle();
      records.next();
      // The last byte of the second record, which is in the same array.
      DataInputBuffer first = records.getValue();
      byte[] batch = first.getData();
      batch[first.getLength() + 1 + batch[first.getLength()] + Integer.BYTES] ^= 1;
      assertThatThrownBy(() -> ReduceRun.drain(records))
          .hasMessageContaining("not those that were fetched");
    }
  }

  @Test
  void verifyRefusesDisorderUnlessACombinerCouldExplainIt() throws Exception {
    conf.setBoolean("spillway.verify", true);
    try (MapOutputs maps = new MapOutputs(conf).addAsEmitted(Samples.words(100, 1))) {
      try (ReduceRun run = ReduceRun.spillway(maps).locally()) {
        assertThatThrownBy(() -> ReduceRun.drain(run.shuffle()))
            .hasMessageContaining("sorts before");
      }
      conf.set(MRJobConfig.COMBINE_CLASS_ATTR, "Any");
      try (ReduceRun run = ReduceRun.spillway(maps).locally()) {
        assertThat(ReduceRun.drain(run.shuffle())).hasSize(100);
        assertThat(run.log.containing("which stock accepts too")).hasSize(1);
      }
    }
  }
}
