package io.spillway.tools.cli;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.util.ClassUtil;

/** The jar that the tools run from, which the jobs they start need too. */
public final class OwnJar {
  /** Where Hadoop keeps the value of {@code -libjars}. */
  private static final String LIBJARS = "tmpjars";

  private OwnJar() {}

  /** Null when the classes are in no jar, as in a build tree. */
  public static String path() {
    return ClassUtil.findContainingJar(OwnJar.class);
  }

  public static boolean isLocalRunner(Configuration job) {
    return MRConfig.LOCAL_FRAMEWORK_NAME.equals(
        job.get(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME));
  }

  /** Sends the jar with a cluster job, as {@code -libjars} would. */
  public static void shipWith(Configuration job) {
    String path = path();
    if (path == null || isLocalRunner(job)) {
      return;
    }
    File jar = new File(path);
    List<String> jars = new ArrayList<>(job.getStringCollection(LIBJARS));
    // Hadoop rejects two files of one name.
    if (jars.stream().noneMatch(other -> other.endsWith("/" + jar.getName()))) {
      jars.add(jar.toURI().toString());
      job.setStrings(LIBJARS, jars.toArray(new String[0]));
    }
  }
}
