package io.spillway.bench;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.log4j.BasicConfigurator;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;

/**
 * One task or local job in a JVM of its own. Takes a local folder and the job's settings as {@code
 * NAME=VALUE}, and prints its figures in the same form.
 */
public final class TimedTask {
  static final String KIND = "bench.kind";
  static final String SIZE = "bench.size";
  static final String MAPS = "bench.maps";
  static final String ATTEMPT = "bench.attempt";
  static final String CHECK = "bench.check";

  /** The exit status when the collector's {@code init} turns the job down. */
  static final int REFUSED = 3;

  private TimedTask() {}

  public static void main(String[] args) {
    int status = 1;
    try {
      status = run(settings(args), new File(args[0]));
    } catch (Throwable e) {
      Logger.getRootLogger().error("The task failed", e);
    }
    // A failed task may leave threads behind.
    System.exit(status);
  }

  private static JobConf settings(String[] args) throws IOException {
    BasicConfigurator.configure(
        new ConsoleAppender(new PatternLayout("%6r %-5p [%t] %c{1}: %m%n"), "System.err"));
    Logger.getRootLogger().setLevel(Level.INFO);
    JobConf conf = new JobConf();
    for (int i = 1; i < args.length; i++) {
      String[] setting = args[i].split("=", 2);
      conf.set(setting[0], setting[1]);
    }
    Mappers.of(conf).configure(conf);
    return conf;
  }

  private static int run(JobConf conf, File folder) throws Exception {
    Kind kind = Kind.valueOf(conf.get(KIND));
    if (kind == Kind.LOCAL_JOB) {
      TimedJob.run(conf, folder);
      return 0;
    }
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(new byte[16], credentials);
    UserGroupInformation.getCurrentUser().addCredentials(credentials);
    if (kind == Kind.REDUCE) {
      TimedReduce.run(conf, folder);
      return 0;
    }
    return TimedMap.run(conf, folder) ? 0 : REFUSED;
  }

  static void print(String figure, Object value) {
    System.out.println(figure + "=" + value);
  }
}
