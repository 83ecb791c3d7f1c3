package io.spillway.cluster;

import static io.spillway.cluster.WordRun.manyWords;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.reverseOrder;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whole jobs on YARN. Starting one is dear, so each covers several things and another codec. */
@Tag("cluster")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class YarnTest {
  @TempDir Path scratch;

  @Test
  void jarShippedByLibjarsWritesCompressedAndEncryptedOutput() throws Exception {
    WordRun run = new WordRun(scratch, SnappyCodec.class, "-libjars", Jars.spillway().toString());
    run.conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
    run.job.setNumReduceTasks(2);
    run.addMaps(manyWords(1), manyWords(2), "one");

    run.assertRightCounts(naturalOrder());

    assertThat(run.job.getCluster().getActiveTaskTrackers()).hasSize(2);
    assertThat(run.spillwayCounter("NATIVE_TASKS")).isEqualTo(3);
    assertThat(run.logLines("Spillway plan:")).hasSize(3);
    assertThat(run.logLines("Spillway summary:")).hasSize(3);
    assertThat(run.counter(TaskCounter.MAP_OUTPUT_RECORDS)).isEqualTo(400_001);
    // Reducers do not count the 24 bytes that start each of the six encrypted segments.
    assertThat(run.counter(TaskCounter.REDUCE_SHUFFLE_BYTES) + 6 * 24)
        .isEqualTo(run.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES))
        .isLessThan(run.counter(TaskCounter.MAP_OUTPUT_BYTES));
  }

  @Test
  void installedJarWritesTinyAndEmptySegmentsThatShareAConnection() throws Exception {
    WordRun run = new WordRun(scratch, DefaultCodec.class);
    YarnCluster.install(run.conf);
    run.conf.set("fs.permissions.umask-mode", "077");
    run.job.setCombinerClass(WordJob.Sum.class);
    run.job.setNumReduceTasks(2);
    run.addMaps("\n", "a", "b", "a a b", " ", "c a");

    run.assertRightCounts(naturalOrder());

    assertThat(run.spillwayCounter("NATIVE_TASKS")).isEqualTo(6);
    assertThat(run.spillwayCounter("NATIVE_COMBINER_TASKS")).isEqualTo(6);
    assertThat(run.counter(TaskCounter.SHUFFLED_MAPS)).isEqualTo(12);
    assertThat(run.counter(TaskCounter.FAILED_SHUFFLE)).isZero();
    assertThat(run.logLines("Failed to shuffle")).isEmpty();
  }

  @Test
  void jobClassLoaderServesTheCollectorTheComparatorAndTheCombiner() throws Exception {
    WordRun run = new WordRun(scratch, GzipCodec.class, "-libjars", Jars.spillway().toString());
    run.conf.setBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, true);
    run.job.setSortComparatorClass(WordJob.Descending.class);
    run.job.setCombinerClass(WordJob.LoadingSum.class);
    run.addMaps(manyWords(3), "\n");

    run.assertRightCounts(reverseOrder());

    assertThat(run.spillwayCounter("NATIVE_TASKS")).isEqualTo(2);
    assertThat(run.spillwayCounter("NATIVE_COMBINER_TASKS")).isZero();
    assertThat(run.counter(TaskCounter.COMBINE_INPUT_RECORDS)).isGreaterThan(200_000);
  }

  @Test
  void uberTasksRunNativelyOneAfterAnotherInTheMaster() throws Exception {
    WordRun run = new WordRun(scratch, Lz4Codec.class);
    Jars.addSpillway(Paths.get(run.job.getJar()));
    run.conf.setBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, true);
    run.job.setCombinerClass(WordJob.Sum.class);
    run.addMaps(manyWords(4), "\n", manyWords(5), "one");

    run.assertRightCounts(naturalOrder());

    assertThat(run.counter(JobCounter.NUM_UBER_SUBMAPS)).isEqualTo(4);
    assertThat(run.spillwayCounter("NATIVE_TASKS")).isEqualTo(4);
    assertThat(run.spillwayCounter("NATIVE_COMBINER_TASKS")).isEqualTo(4);
  }

  @Test
  void killedAttemptIsRedoneNativelyAndAThirdAttemptUsesStock() throws Exception {
    WordRun run = new WordRun(scratch, BZip2Codec.class);
    run.useFramework(scratch.resolve("framework.zip"));
    run.conf.set("spillway.mode", "auto");
    run.job.setMaxMapAttempts(4);
    run.addMaps(manyWords(6) + WordJob.WAIT, "word1 word2\n" + WordJob.CRASH);
    run.job.submit();
    TaskAttemptID waiting = run.waitingAttempt();

    // The moment when the daemons, a master and a task are all up.
    assertThat(Listeners.under(run.cluster.processId()))
        .isNotEmpty()
        .allMatch(socket -> socket.getAddress().isLoopbackAddress());
    run.job.killTask(waiting);
    run.assertRightCounts(naturalOrder());

    assertThat(run.counter(JobCounter.NUM_KILLED_MAPS)).isPositive();
    assertThat(run.counter(JobCounter.NUM_FAILED_MAPS)).isEqualTo(2);
    assertThat(run.spillwayCounter("NATIVE_TASKS")).isEqualTo(1);
    assertThat(run.spillwayCounter("FALLBACK_TASKS")).isEqualTo(1);
    assertThat(run.logLines("Spillway is using the stock collector"))
        .singleElement()
        .asString()
        .contains("attempt");
  }
}
