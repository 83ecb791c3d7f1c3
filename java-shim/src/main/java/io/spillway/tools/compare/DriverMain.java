package io.spillway.tools.compare;

import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.util.ConfigUtil;
import org.apache.hadoop.util.RunJar;

/** The process of one run: {@code hadoop jar}, with compare's settings and its jobs watched. */
public final class DriverMain {
  private DriverMain() {}

  /** Takes the run's folder, then the arguments of {@code hadoop jar}. */
  public static void main(String[] args) throws Throwable {
    // Later resources win, so the ones that Hadoop would add on demand go first.
    ConfigUtil.loadResources();
    Configuration.addDefaultResource("hdfs-default.xml");
    Configuration.addDefaultResource("hdfs-site.xml");
    Configuration.addDefaultResource(RunFolder.SETTINGS);
    WatchingProvider.start(new RunFolder(Paths.get(args[0])));
    RunJar.main(Arrays.copyOfRange(args, 1, args.length));
  }
}
