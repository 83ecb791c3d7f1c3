package io.spillway.cluster;

import static io.spillway.cluster.WordRun.manyWords;
import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Folders;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.security.ssl.KeyStoreTestUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The native merge behind Hadoop's own fetchers and NodeManagers. */
@Tag("cluster")
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class ShuffleYarnTest {
  @TempDir Path scratch;

  @Test
  void aDamagedOutputAndAKilledMapAreRunAgainWhileTheReducerCarriesOn() throws Exception {
    WordRun run = new WordRun(scratch, SnappyCodec.class);
    YarnCluster.install(run.conf);
    run.job.setMaxMapAttempts(2);
    run.conf.setInt("mapreduce.reduce.shuffle.max-fetch-failures-notifications", 1);
    // The master has to hear of the damage before the reducer tries again, and gives up.
    run.conf.setInt(MRJobConfig.TASK_PROGRESS_REPORT_INTERVAL, 1000);
    run.addMaps(manyWords(1), "one\n" + WordJob.WAIT);
    run.job.submit();
    TaskAttemptID waiting = run.waitingAttempt();
    while (run.job.getTaskCompletionEvents(0, 1).length == 0) {
      Thread.sleep(200);
    }

    damageOutputOf(run, run.job.getTaskCompletionEvents(0, 1)[0].getTaskAttemptId());
    run.job.killTask(waiting);
    run.assertRightCounts(naturalOrder());

    assertThat(run.logLines("Checksum error in the output of map")).isNotEmpty();
    assertThat(run.counter(TaskCounter.FAILED_SHUFFLE)).isPositive();
    assertThat(run.counter(JobCounter.TOTAL_LAUNCHED_MAPS)).isEqualTo(4);
    assertThat(run.counter(JobCounter.TOTAL_LAUNCHED_REDUCES)).isEqualTo(1);
    assertThat(run.spillwayCounter("NATIVE_REDUCE_TASKS")).isEqualTo(1);
  }

  private static void damageOutputOf(WordRun run, TaskAttemptID map) throws IOException {
    Path output = Paths.get(map.toString(), "file.out");
    // The NodeManager is deleting that map's container meanwhile.
    List<File> files = Folders.filesIn(run.cluster.siteFile().getParent().toFile());
    files.removeIf(file -> !file.toPath().endsWith(output));
    try (RandomAccessFile bytes = new RandomAccessFile(files.get(0), "rw")) {
      bytes.seek(bytes.length() / 2);
      bytes.writeLong(-1);
    }
  }

  @Tag("large")
  @Test
  void encryptedSegmentsComeOverTlsAndWaitInFiles() throws Exception {
    Path keys = Files.createDirectories(scratch.resolve("keys"));
    Configuration site = new Configuration(false);
    KeyStoreTestUtil.setupSSLConfig(keys.toString(), keys.toString(), site, false);
    site.setBoolean(MRConfig.SHUFFLE_SSL_ENABLED_KEY, true);
    Path folder = Paths.get("target/clusters/tls");
    try (YarnCluster cluster = new YarnCluster(folder, 4096, Jvm.FLAGS, site, keys)) {
      WordRun run = new WordRun(cluster, scratch, Lz4Codec.class);
      YarnCluster.install(run.conf);
      run.conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
      run.conf.setFloat(MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT, 0);
      run.conf.set(MRJobConfig.REDUCE_LOG_LEVEL, "DEBUG");
      run.addMaps(manyWords(2), "\n", manyWords(3));

      run.assertRightCounts(naturalOrder());

      assertThat(run.logLines("MapOutput URL for"))
          .isNotEmpty()
          .allMatch(line -> line.contains("https://"));
      assertThat(run.logLines("Spillway reduce summary:"))
          .singleElement()
          .asString()
          .contains("400000 records, 400000 read from files");
    }
  }
}
