package io.spillway.collector;

import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_BYTES;
import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES;
import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.SPILLED_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.spillway.testing.ChildJvm;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counters, progress, file statistics and permissions: what Hadoop and the shuffle see of a task.
 */
class ReportingTest {
  private final JobConf conf = wordJob(3);

  @Test
  void countersEqualStocksWhenNothingSpillsEarly() throws Exception {
    Outcome ours = Outcome.ofSpillway(conf, words(1000, 3));
    Outcome stock = Outcome.ofStock(conf, words(1000, 3));
    for (TaskCounter name :
        Arrays.asList(
            MAP_OUTPUT_RECORDS, MAP_OUTPUT_BYTES, MAP_OUTPUT_MATERIALIZED_BYTES, SPILLED_RECORDS)) {
      assertThat(ours.counter(name)).as("%s", name).isEqualTo(stock.counter(name));
    }
  }

  @Test
  void spilledRecordsCountsEachWrite() throws Exception {
    assertThat(Outcome.ofSpillway(conf, words(SPILLING, 3)).counter(SPILLED_RECORDS))
        .isBetween(SPILLING + 1L, 2L * SPILLING);
  }

  @Test
  void onlyCountersThatAreNotZeroAreMade() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      run.finish(words(10, 3));
      assertThat(run.counters().getGroup("Spillway"))
          .extracting(Counters.Counter::getName)
          .containsExactly("NATIVE_TASKS");
    }
  }

  @Test
  void recordCountersAdvanceWhileTheMapperRuns() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      words(SPILLING, 3).emit(run);
      assertThat(run.counter(MAP_OUTPUT_RECORDS)).isBetween(SPILLING / 2L, (long) SPILLING);
    }
  }

  @Test
  void eachCollectOfASlowMapperIsProgress() throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      for (int i = 0; i < 3; i++) {
        Thread.sleep(300);
        run.takeProgress();
        words(1, 3).emit(run);
        assertThat(run.takeProgress()).as("progress after record %d", i).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, SPILLING})
  void theSortPhaseEndsComplete(int count) throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      run.finish(words(count, 3));
      assertThat(run.fixture.task.getSortPhase().getProgress()).isCloseTo(1, within(0.001f));
    }
  }

  @Test
  void fileStatisticsIncludeNativeWritesAndReads() throws Exception {
    JobConf oneMergePass = blobJob(3);
    oneMergePass.setInt(MRJobConfig.IO_SORT_MB, 4);
    try (MapRun run = MapRun.spillway(oneMergePass)) {
      long writtenBefore = localStatistic("bytesWritten");
      long readBefore = localStatistic("bytesRead");
      blobs(10_000, 1000, 3).emit(run);
      long spilled = run.spillFiles().stream().mapToLong(File::length).sum();
      assertThat(localStatistic("bytesWritten") - writtenBefore)
          .as("written so far, which the task's write limit watches")
          .isGreaterThan(spilled / 2);
      long output = run.finish(Records.NONE).dataFile.length();
      assertThat(localStatistic("bytesWritten") - writtenBefore)
          .isBetween(spilled + output, output * 21 / 10);
      assertThat(localStatistic("bytesRead") - readBefore).isBetween(spilled, output * 11 / 10);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"022", "027", "077", "002"})
  void permissionsAreStocksUnderHadoopsUmask(String umask) throws Exception {
    conf.set(FsPermission.UMASK_LABEL, umask);
    // The local file system is cached with the umask that it first saw.
    conf.setBoolean("fs.file.impl.disable.cache", true);
    assertPermissionsAreStocks(conf);
  }

  @Test
  void permissionsAreStocksUnderTheProcessesUmask() throws Exception {
    new ChildJvm().after("umask 077").run(() -> assertPermissionsAreStocks(wordJob(3)));
  }

  private static void assertPermissionsAreStocks(JobConf conf) throws Exception {
    for (int count : new int[] {10, 40_000}) {
      try (MapRun ours = MapRun.spillway(conf);
          MapRun stock = MapRun.stock(conf)) {
        assertThat(permissions(ours.finish(words(count, 3))))
            .isEqualTo(permissions(stock.finish(words(count, 3))));
      }
    }
  }

  private static List<String> permissions(MapOutput output) throws IOException {
    List<String> modes = new ArrayList<>();
    for (File file :
        Arrays.asList(output.dataFile, output.indexFile, output.dataFile.getParentFile())) {
      modes.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.toPath())));
    }
    return modes;
  }

  /** The source of the counters FILE_BYTES_WRITTEN and FILE_BYTES_READ. */
  @SuppressWarnings("deprecation")
  private static long localStatistic(String name) {
    return FileSystem.getAllStatistics().stream()
        .filter(statistics -> statistics.getScheme().equals("file"))
        .mapToLong(each -> name.equals("bytesRead") ? each.getBytesRead() : each.getBytesWritten())
        .sum();
  }
}
