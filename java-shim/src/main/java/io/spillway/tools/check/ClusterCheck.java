package io.spillway.tools.check;

import com.google.gson.Gson;
import io.spillway.tools.cli.OwnJar;
import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskTrackerInfo;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** Runs {@link HostCheck} in containers, and reports nodes with the same findings together. */
final class ClusterCheck {
  private static final int TASKS_PER_NODE = 2;

  private final PrintStream out;
  private final PrintStream err;
  private final Map<String, Set<String>> nodesByFindings = new TreeMap<>();
  private int reports;

  ClusterCheck(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  static boolean isInContainer() {
    return System.getenv("CONTAINER_ID") != null;
  }

  /** Returns whether every task found all well. Zero {@code wantedTasks} is the default. */
  boolean run(JobConf site, int wantedTasks)
      throws IOException, InterruptedException, ClassNotFoundException, ToolException {
    if (OwnJar.isLocalRunner(site)) {
      throw new ToolException("--cluster needs YARN, but mapreduce.framework.name is local");
    }
    err.println("Asking YARN for its nodes");
    Cluster cluster = new Cluster(site);
    Set<String> nodes = new TreeSet<>();
    Path folder;
    try {
      for (TaskTrackerInfo node : cluster.getActiveTaskTrackers()) {
        nodes.add(node.getTaskTrackerName());
      }
      folder = new Path(cluster.getStagingAreaDir(), "spillway-check-" + UUID.randomUUID());
    } finally {
      cluster.close();
    }
    if (nodes.isEmpty()) {
      throw new ToolException("YARN has no running node");
    }
    int tasks = wantedTasks > 0 ? wantedTasks : TASKS_PER_NODE * nodes.size();
    FileSystem fs = folder.getFileSystem(site);
    try (Job job = define(site, nodes, tasks, folder)) {
      job.submit();
      err.println("Running " + tasks + " tasks as " + job.getJobID() + ": " + job.getTrackingURL());
      if (!job.waitForCompletion(false)) {
        String cause = Texts.oneLine(job.getStatus().getFailureInfo());
        throw new ToolException(job.getJobID() + " failed: " + cause);
      }
      collectReports(fs, folder);
      if (reports < tasks) {
        out.println(
            (tasks - reports) + " of " + tasks + " tasks died; see the logs of " + job.getJobID());
      }
    } finally {
      fs.delete(folder, true);
    }
    return print(nodes) && reports == tasks;
  }

  private static Job define(JobConf site, Set<String> nodes, int tasks, Path folder)
      throws IOException {
    JobConf conf = new JobConf(site);
    conf.setStrings(
        CheckTasks.HOSTS,
        nodes.stream()
            .map(node -> node.substring(0, node.lastIndexOf(':')))
            .toArray(String[]::new));
    conf.setNumMapTasks(tasks);
    conf.setNumReduceTasks(0);
    conf.setBoolean(MRJobConfig.JOB_UBERTASK_ENABLE, false);
    // A task that dies is a finding, and must not be hidden by a retry or end the job.
    conf.setSpeculativeExecution(false);
    conf.setMaxMapAttempts(1);
    conf.setMaxMapTaskFailuresPercent(100);
    OwnJar.shipWith(conf);
    Job job = Job.getInstance(conf, "spillway check");
    job.setInputFormatClass(CheckTasks.Spread.class);
    job.setMapperClass(CheckTasks.Checker.class);
    job.setOutputFormatClass(TextOutputFormat.class);
    job.getConfiguration().set(TextOutputFormat.SEPARATOR, "\t");
    FileOutputFormat.setCompressOutput(job, false);
    FileOutputFormat.setOutputPath(job, folder);
    return job;
  }

  private void collectReports(FileSystem fs, Path folder) throws IOException {
    for (FileStatus file : fs.listStatus(folder, path -> !path.getName().startsWith("_"))) {
      String[] report = Texts.read(fs.open(file.getPath())).split("\t", 2);
      nodesByFindings.computeIfAbsent(report[1], json -> new TreeSet<>()).add(report[0]);
      reports++;
    }
  }

  private boolean print(Set<String> nodes) {
    Set<String> reached = new TreeSet<>();
    Set<String> failing = new TreeSet<>();
    nodesByFindings.forEach((json, alike) -> {
      Findings findings = new Gson().fromJson(json, Findings.class);
      out.println("On " + String.join(", ", alike) + ":");
      findings.print(out);
      reached.addAll(alike);
      if (findings.failed) {
        failing.addAll(alike);
      }
    });
    Set<String> missed = new TreeSet<>(nodes);
    missed.removeAll(reached);
    if (!missed.isEmpty()) {
      out.println("Not reached (more --tasks may help): " + String.join(", ", missed));
    }
    out.println(
        Texts.format(
            "Spillway works on %d of the %d nodes reached; the cluster has %d.",
            reached.size() - failing.size(), reached.size(), nodes.size()));
    return failing.isEmpty();
  }
}
