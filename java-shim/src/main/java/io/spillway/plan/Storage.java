package io.spillway.plan;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_KEY;

import io.spillway.codec.CodecSpec;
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
    QUICK_ZSTD,
    ZSTD
  }

  private static final String AES = "AES/CTR/NoPadding";

  public final boolean encrypted;

  /** Whether the job sets a limit on what a task writes or keeps. */
  public final boolean diskIsLimited;

  public final SpillCompression spillCompression;

  /** Why Rust cannot keep this task's data, or null. */
  public final String obstacle;

  Storage(JobConf job, CodecSpec.Kind codec) throws IOException {
    encrypted = CryptoUtils.isEncryptedSpillEnabled(job);
    diskIsLimited = limitsDisk(job);
    spillCompression = spillCompression(codec, diskIsLimited);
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

  public static boolean limitsDisk(JobConf job) {
    return job.getLong(MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES, -1) >= 0
        || job.getLong(MRJobConfig.JOB_SINGLE_DISK_LIMIT_BYTES, -1) >= 0;
  }

  /** LZ4 is quickest, but can be less dense than the codec that a limit was set for. */
  private static SpillCompression spillCompression(CodecSpec.Kind codec, boolean diskIsLimited) {
    if (codec == CodecSpec.Kind.NONE) {
      return SpillCompression.NONE;
    }
    if (!diskIsLimited) {
      return SpillCompression.LZ4;
    }
    boolean quick = codec == CodecSpec.Kind.SNAPPY || codec == CodecSpec.Kind.LZ4;
    return quick ? SpillCompression.QUICK_ZSTD : SpillCompression.ZSTD;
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
