package io.spillway.plan;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_KEY;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.CryptoUtils;

/** Decides what runs natively, and says why. It needs neither a task nor the library. */
public final class Planner {
  /** Rust keeps about 32 bytes for each partition, and this many fit the least budget's half. */
  public static final int MAX_PARTITIONS = 250_000;

  private static final String AES = "AES/CTR/NoPadding";
  private static final int ATTEMPTS_PER_MASTER = 1000;

  private Planner() {}

  /**
   * Plans one attempt of a map task.
   *
   * @throws IOException for a setting that no collector could run with
   */
  public static Plan plan(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    try {
      return choose(job, settings, jvm);
    } catch (RuntimeException e) {
      // This is how Hadoop's getters report a missing class or a malformed value.
      throw new IOException("Invalid job setting: " + e, e);
    }
  }

  private static Plan choose(JobConf job, Settings settings, TaskJvm jvm) throws IOException {
    StockSettings stock = new StockSettings(job);
    RecordTypes types = new RecordTypes(job);
    OrderChoice order = new OrderChoice(types);
    CombinerChoice combiner = new CombinerChoice(types, order, settings);
    CodecChoice codec = new CodecChoice(job);
    MemoryBudget memory = new MemoryBudget(stock, jvm);
    boolean encrypted = CryptoUtils.isEncryptedSpillEnabled(job);
    String suite =
        job.get(
            HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_KEY, HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_DEFAULT);

    String obstacle;
    if (settings.mode == Settings.Mode.OFF) {
      obstacle = "spillway.mode is off";
    } else if (settings.mode == Settings.Mode.AUTO && followsFailures(job, jvm)) {
      obstacle = "attempt " + jvm.attempt + " follows failures that could have been Spillway's";
    } else if (encrypted && !suite.equals(AES)) {
      obstacle = "the cipher suite " + Settings.quote(suite) + " is not " + AES;
    } else if (job.getNumReduceTasks() > MAX_PARTITIONS) {
      obstacle = "the job has more than " + MAX_PARTITIONS + " reducers";
    } else if (!(FileSystem.getLocal(job).getRaw() instanceof RawLocalFileSystem)) {
      obstacle = "the local file system is not Hadoop's own";
    } else {
      obstacle = codec.obstacle != null ? codec.obstacle : memory.obstacle;
    }
    return new Plan(
        types, stock, order, combiner, codec, memory, encrypted, settings.verify, obstacle);
  }

  /** Leaves a task's later attempts to stock, so that a crash of ours does not fail the job. */
  private static boolean followsFailures(JobConf job, TaskJvm jvm) {
    if (jvm.uber && jvm.attempt >= ATTEMPTS_PER_MASTER) {
      // A crash here would have taken the previous master with it.
      return true;
    }
    return jvm.attempt % ATTEMPTS_PER_MASTER >= (job.getMaxMapAttempts() == 2 ? 1 : 2);
  }
}
