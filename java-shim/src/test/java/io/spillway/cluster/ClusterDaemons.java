package io.spillway.cluster;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.util.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/**
 * The process behind {@link YarnCluster}: HDFS, the ResourceManager, two NodeManagers and the
 * history server. It stops when its standard input closes, so it never outlives its parent.
 */
public final class ClusterDaemons {
  static final String SITE_FILE = "cluster-site.xml";
  static final String EXTRA_FILE = "extra-site.xml";
  static final String PROCESS_ID = "cluster.process.id";

  /** How often containers are measured. The default of 3 s would miss a short task. */
  static final int MONITOR_MILLIS = 250;

  private ClusterDaemons() {}

  public static void main(String[] args) {
    try {
      run(Paths.get(args[0]), Integer.parseInt(args[1]));
      System.exit(0);
    } catch (Throwable e) {
      System.err.println(StringUtils.stringifyException(e));
      System.exit(1);
    }
  }

  private static void run(Path folder, int nodeMegabytes) throws Exception {
    Configuration conf = settings(nodeMegabytes);
    Configuration extra = new Configuration(false);
    extra.addResource(folder.resolve(EXTRA_FILE).toUri().toURL());
    extra.forEach(setting -> conf.set(setting.getKey(), setting.getValue()));
    try (MiniDFSCluster hdfs =
            new MiniDFSCluster.Builder(conf, new File(folder.toFile(), "hdfs")).build();
        MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", 2)) {
      FileSystem.setDefaultUri(conf, hdfs.getURI());
      yarn.init(conf);
      yarn.start();
      if (!yarn.waitForNodeManagersToConnect(60_000)) {
        throw new IOException("The NodeManagers did not connect");
      }
      publish(new Configuration(yarn.getConfig()), folder);
      while (System.in.read() >= 0) {
        // Nothing is sent.
      }
      // An orderly stop takes half a minute, and is needed only to end the containers of a job.
      if (yarn.getResourceManager().getRMContext().getRMApps().values().stream()
          .allMatch(RMApp::isAppInCompletedStates)) {
        Runtime.getRuntime().halt(0);
      }
    }
  }

  private static Configuration settings(int nodeMegabytes) {
    Configuration conf = new YarnConfiguration();
    conf.set("yarn.app.mapreduce.am.staging-dir", "/staging");
    conf.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", nodeMegabytes);
    conf.setInt("yarn.scheduler.minimum-allocation-mb", 256);
    conf.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 1);
    // One container for each heartbeat spreads a job over both nodes.
    conf.setBoolean(
        "yarn.scheduler.capacity.per-node-heartbeat.multiple-assignments-enabled", false);
    conf.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 200);
    conf.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 200);
    conf.setInt("mapreduce.client.completion.pollinterval", 200);
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 200);
    // Containers are killed for their resident and virtual sizes, at YARN's default limits. Each of
    // the two mini-clusters would turn that off, and "enforced" would leave it to absent cgroups.
    conf.setBoolean("mapreduce.minicluster.control-resource-monitoring", true);
    conf.setBoolean("yarn.minicluster.control-resource-monitoring", true);
    conf.setBoolean("yarn.nodemanager.resource.memory.enforced", false);
    conf.setInt(YarnConfiguration.NM_CONTAINER_MON_INTERVAL_MS, MONITOR_MILLIS);
    conf.setFloat(
        "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
    return conf;
  }

  private static void publish(Configuration conf, Path folder) throws IOException {
    // Otherwise the client's whole class path would go into each container.
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, false);
    // The mini-cluster's rack mapping is a test class, which containers do not have.
    conf.unset("net.topology.node.switch.mapping.impl");
    conf.set(PROCESS_ID, ManagementFactory.getRuntimeMXBean().getName().replaceFirst("@.*", ""));
    Path partial = folder.resolve(SITE_FILE + ".partial");
    try (OutputStream out = Files.newOutputStream(partial)) {
      conf.writeXml(out);
    }
    Files.move(partial, folder.resolve(SITE_FILE));
  }
}
