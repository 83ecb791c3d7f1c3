package io.spillway.testing;

import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Job configurations for tests. */
public final class Confs {
  public static final String MODE = "spillway.mode";
  public static final String SPILLWAY = "io.spillway.NativeCollector";
  public static final String STOCK = "org.apache.hadoop.mapred.MapTask$MapOutputBuffer";

  private static final JobConf DEFAULTS = new JobConf();

  static {
    // Reading a value parses Hadoop's XML defaults, which copies then need not do.
    DEFAULTS.get(MRJobConfig.IO_SORT_MB);
  }

  private Confs() {}

  /** A job in strict mode with a buffer of 1 MB, so that little data spills. */
  public static JobConf job(Class<?> keyClass, Class<?> valueClass, int partitions) {
    JobConf conf = new JobConf(DEFAULTS);
    conf.setMapOutputKeyClass(keyClass);
    conf.setMapOutputValueClass(valueClass);
    conf.setNumReduceTasks(partitions);
    conf.setInt(MRJobConfig.IO_SORT_MB, 1);
    conf.set(MODE, "strict");
    return conf;
  }

  /** Turns on encrypted intermediate data, and gives the current user a key as YARN would. */
  public static void encrypt(JobConf conf, int keyBits) throws IOException {
    conf.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
    conf.setInt(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA_KEY_SIZE_BITS, keyBits);
    byte[] key = new byte[keyBits / 8];
    new Random(keyBits).nextBytes(key);
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(key, credentials);
    UserGroupInformation.getCurrentUser().addCredentials(credentials);
  }
}
