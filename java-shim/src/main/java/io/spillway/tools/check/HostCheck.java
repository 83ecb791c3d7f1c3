package io.spillway.tools.check;

import io.spillway.bridge.NativeLibrary;
import io.spillway.map.MapPlan;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.tools.cli.Texts;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Checks the machine that this JVM runs on. */
final class HostCheck {
  private static final String CODEC_PACKAGE = "org.apache.hadoop.io.compress.";
  private static final String[] CODECS = {"Snappy", "Lz4", "Default", "Gzip", "BZip2", "ZStandard"};

  private final Findings findings = new Findings();
  private final JobConf site;

  private HostCheck(JobConf site) {
    this.site = site;
  }

  static Findings run(JobConf site) throws IOException {
    HostCheck check = new HostCheck(site);
    Platform.describe(check.findings);
    if (check.loadLibrary() && check.roundTrip("No codec", RoundTrip.job(site), true)) {
      check.codecs();
      check.encryption();
    }
    return check.findings;
  }

  private boolean loadLibrary() {
    try {
      findings.add("Library", "loaded from " + NativeLibrary.load());
    } catch (IOException e) {
      findings.addFailure("Library", e.getMessage());
    }
    return !findings.failed;
  }

  private void codecs() {
    Set<String> codecs = new LinkedHashSet<>();
    for (String codec : CODECS) {
      codecs.add(CODEC_PACKAGE + codec + "Codec");
    }
    String inUse =
        site.getCompressMapOutput() ? site.getTrimmed(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC) : null;
    if (inUse != null) {
      codecs.add(inUse);
    }
    for (String codec : codecs) {
      JobConf job = RoundTrip.job(site);
      job.setCompressMapOutput(true);
      job.set(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, codec);
      roundTrip(codec.replace(CODEC_PACKAGE, ""), job, codec.equals(inUse));
    }
  }

  /** With a user and a key of its own, so that a real task's key is left alone. */
  private void encryption() {
    JobConf job = RoundTrip.job(site);
    job.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
    byte[] key = new byte[16];
    new SecureRandom().nextBytes(key);
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(key, credentials);
    UserGroupInformation user = UserGroupInformation.createRemoteUser("spillway-check");
    user.addCredentials(credentials);
    boolean inUse = CryptoUtils.isEncryptedSpillEnabled(site);
    user.doAs((PrivilegedAction<Boolean>) () -> roundTrip("Encryption", job, inUse));
  }

  /** What cannot be tried here is a failure only if it is {@code required}. */
  private boolean roundTrip(String subject, JobConf job, boolean required) {
    try {
      String obstacle =
          MapPlan.of(job, new Settings(job), TaskJvm.current(job, TaskType.MAP, 0)).obstacle;
      if (obstacle == null) {
        RoundTrip.run(job);
        findings.add(subject, "ok");
        return true;
      }
      cannotTry(subject, obstacle, required);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      findings.addFailure(subject, "interrupted");
    } catch (IOException e) {
      findings.addFailure(subject, e.getMessage());
    } catch (NoClassDefFoundError e) {
      cannotTry(subject, "this Hadoop lacks " + e.getMessage(), required);
    } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
      findings.addFailure(subject, Texts.causeOf(e));
    }
    return false;
  }

  private void cannotTry(String subject, String why, boolean required) {
    if (required) {
      findings.addFailure(subject, why);
    } else {
      findings.add(subject, "skipped: " + why);
    }
  }
}
