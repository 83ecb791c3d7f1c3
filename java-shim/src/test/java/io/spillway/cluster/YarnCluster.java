package io.spillway.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * HDFS and YARN on loopback, in a process of their own, with two NodeManagers. Each task gets its
 * own JVM, with Hadoop on its class path and nothing of Spillway's or the tests'.
 */
public final class YarnCluster implements AutoCloseable {
  /**
   * A JVM reserves 1 GB for classes by default, which puts it over YARN's limit of virtual size.
   */
  private static final String SMALL_CLASS_SPACE = "-XX:CompressedClassSpaceSize=64m";

  private static YarnCluster shared;

  private final Path folder;
  private final Process daemons;
  private final Configuration site = new Configuration(false);

  /** The one cluster of this JVM's tests. It stops when the JVM does. */
  public static synchronized YarnCluster shared() throws IOException, InterruptedException {
    if (shared == null) {
      Path folder =
          Files.createTempDirectory(Files.createDirectories(Paths.get("target/clusters")), "");
      shared = new YarnCluster(folder, 4096, Jvm.FLAGS + " -Xcheck:jni");
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** Starts a cluster that keeps its data and logs in {@code folder}, which it empties first. */
  public YarnCluster(Path folder, int nodeMegabytes, String taskJvmFlags)
      throws IOException, InterruptedException {
    this(folder, nodeMegabytes, taskJvmFlags, new Configuration(false));
  }

  /**
   * The same, with further settings for the daemons and their clients.
   *
   * @param resources folders outside {@code folder}, for the daemons' and containers' class paths
   */
  public YarnCluster(
      Path folder,
      int nodeMegabytes,
      String taskJvmFlags,
      Configuration extraSite,
      Path... resources)
      throws IOException, InterruptedException {
    FileUtil.fullyDelete(folder.toFile());
    this.folder = Files.createDirectories(folder).toRealPath();
    write(extraSite, this.folder.resolve(ClusterDaemons.EXTRA_FILE));
    String agent = LoopbackAgent.flag(this.folder);
    Path log = this.folder.resolve("daemons.log");
    ProcessBuilder builder =
        Jvm.command(
            "-Xmx1g",
            agent,
            "-Dtest.build.data=" + this.folder,
            "-cp",
            classPath(resources, File.pathSeparator, System.getProperty("java.class.path")),
            ClusterDaemons.class.getName(),
            this.folder.toString(),
            Integer.toString(nodeMegabytes));
    daemons = builder.directory(this.folder.toFile()).redirectOutput(log.toFile()).start();
    Path published = this.folder.resolve(ClusterDaemons.SITE_FILE);
    for (int waits = 0; !Files.exists(published); waits++) {
      if (daemons.waitFor(100, TimeUnit.MILLISECONDS) || waits > 3_000) {
        daemons.destroyForcibly();
        throw new IOException("The cluster did not start: see " + log);
      }
    }
    site.addResource(published.toUri().toURL());
    site.set(
        MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH,
        classPath(resources, ",", String.join(",", hadoopJars())));
    site.set(
        MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, Jvm.FLAGS + " " + SMALL_CLASS_SPACE + " " + agent);
    site.set("mapreduce.admin.map.child.java.opts", SMALL_CLASS_SPACE + " " + taskJvmFlags);
    site.set("mapreduce.admin.reduce.child.java.opts", SMALL_CLASS_SPACE + " " + taskJvmFlags);
    site.setBoolean(MRJobConfig.MAP_SPECULATIVE, false);
    site.setBoolean(MRJobConfig.REDUCE_SPECULATIVE, false);
    write(site, siteFile());
  }

  /** A client's settings, as a file for {@code -conf}. */
  public Path siteFile() {
    return folder.resolve("client-site.xml");
  }

  /** A client's settings, in a copy of its own. */
  public JobConf conf() {
    JobConf conf = new JobConf();
    site.forEach(setting -> conf.set(setting.getKey(), setting.getValue()));
    return conf;
  }

  /** A command that runs a job's driver, as {@code hadoop jar} would. It logs to its output. */
  public static ProcessBuilder client(Class<?> driver, List<String> arguments) {
    String classPath = String.join(File.pathSeparator, Jars.onClassPath());
    ProcessBuilder builder = Jvm.command("-Xmx512m", "-cp", classPath, driver.getName());
    builder.command().addAll(arguments);
    return builder;
  }

  /** Puts the jar on the cluster's class path for one job, as if it were in Hadoop's folder. */
  public static void install(Configuration conf) throws IOException {
    String setting = MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH;
    conf.set(setting, conf.get(setting) + "," + Jars.spillway());
  }

  /** The log files of all the job's containers. */
  public List<Path> logs(JobID job) throws IOException {
    String application = job.toString().replace("job", "application");
    FileSystem local = FileSystem.getLocal(conf()).getRaw();
    String pattern = folder + "/*/*/*logDir*/" + application + "/*/*";
    return Arrays.stream(local.globStatus(new org.apache.hadoop.fs.Path(pattern)))
        .map(file -> Paths.get(file.getPath().toUri()))
        .collect(toList());
  }

  String processId() {
    return site.get(ClusterDaemons.PROCESS_ID);
  }

  @Override
  public void close() {
    try {
      daemons.getOutputStream().close();
      daemons.waitFor();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void write(Configuration settings, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.writeXml(out);
    }
  }

  private static String classPath(Path[] first, String separator, String rest) {
    return Arrays.stream(first).map(entry -> entry.toAbsolutePath() + separator).collect(joining())
        + rest;
  }

  private static List<String> hadoopJars() {
    return Jars.onClassPath().stream()
        .filter(entry -> !entry.endsWith("-tests.jar"))
        .filter(entry ->
            !new File(entry)
                .getName()
                .matches("(hive|hbase|pig|junit|assertj|mockito|byte-buddy).*"))
        .collect(toList());
  }
}
