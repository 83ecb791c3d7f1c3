package io.spillway.plan;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_KEY;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.UserGroupInformation;

/** How a task keeps data on its local disks. */
public final class Storage {
  /** The twin of Rust's {@code Compression}. */
  public enum SpillCompression {
    NONE,
    LZ4,
    ZSTD
  }

  private static final String AES = "AES/CTR/NoPadding";

  public final boolean encrypted;

  /** Whether the job sets a limit on what a task writes or keeps. */
  public final boolean diskIsLimited;

  public final SpillCompression spillCompression;

  /** Why Rust cannot keep this task's data, or null. */
  public final String obstacle;

  public Storage(JobConf job) throws IOException {
    encrypted = CryptoUtils.isEncryptedSpillEnabled(job);
    diskIsLimited =
        job.getLong(MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES, -1) >= 0
            || job.getLong(MRJobConfig.JOB_SINGLE_DISK_LIMIT_BYTES, -1) >= 0;
    // LZ4 is quicker, but less dense than the codec that the limit may have been set for.
    SpillCompression compression = diskIsLimited ? SpillCompression.ZSTD : SpillCompression.LZ4;
    spillCompression = job.getCompressMapOutput() ? compression : SpillCompression.NONE;
    String suite =
        job.get(
            HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_KEY, HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_DEFAULT);
    if (encrypted && !suite.equals(AES)) {
      obstacle = "the cipher suite " + Settings.quote(suite) + " is not " + AES;
    } else if (!(FileSystem.getLocal(job).getRaw() instanceof RawLocalFileSystem)) {
      obstacle = "the local file system is not Hadoop's own";
    } else {
      obstacle = null;
    }
  }

  /** Null unless data is encrypted. Must run on the task's thread, whose user holds the key. */
  public byte[] cipherKey() throws IOException {
    if (!encrypted) {
      return null;
    }
    byte[] key =
        TokenCache.getEncryptedSpillKey(UserGroupInformation.getCurrentUser().getCredentials());
    if (key == null || (key.length != 16 && key.length != 24 && key.length != 32)) {
      throw new IOException("the task's credentials hold no AES key for intermediate data");
    }
    return key;
  }
}
