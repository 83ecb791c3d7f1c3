package io.spillway.tools.compare;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.sun.management.OperatingSystemMXBean;
import io.spillway.tools.cli.OwnJar;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one job from inside the driver's process, and writes down its progress and figures. */
final class JobWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(JobWatcher.class);
  private static final int LOCAL_POLL_MILLIS = 5;
  private static final int CLUSTER_POLL_MILLIS = 500;
  private static final OperatingSystemMXBean SYSTEM =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  private final ClientProtocol runner;
  private final JobID id;
  private final RunFolder folder;
  private final int index;
  private final JobFigures figures = new JobFigures();
  private final long startNanos = System.nanoTime();
  private long sampleNanos = startNanos;
  private long sampleCpuNanos = SYSTEM.getProcessCpuTime();
  private long mapNanos;
  private long mapCpuNanos;

  JobWatcher(ClientProtocol runner, JobID id, JobConf job, RunFolder folder, int index) {
    this.runner = runner;
    this.id = id;
    this.folder = folder;
    this.index = index;
    figures.id = id.toString();
    figures.name = job.getJobName();
    figures.local = OwnJar.isLocalRunner(job);
    figures.reducers = job.getNumReduceTasks();
    figures.sortMb = job.getInt(MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB);
    figures.outputFolder = job.get(FileOutputFormat.OUTDIR);
  }

  void start() throws IOException {
    folder.write(index, figures);
    Thread thread = new Thread(this::watch, "spillway-compare " + id);
    // Keeps the process alive for a driver that submits a job and returns.
    thread.setDaemon(false);
    thread.start();
  }

  synchronized boolean isFinished() {
    return figures.finished;
  }

  private void watch() {
    try {
      while (!isFinished()) {
        Thread.sleep(figures.local ? LOCAL_POLL_MILLIS : CLUSTER_POLL_MILLIS);
        poll();
      }
    } catch (IOException | InterruptedException e) {
      LOG.warn("Lost sight of {}", id, e);
    }
  }

  private synchronized void poll() throws IOException, InterruptedException {
    if (figures.finished) {
      return;
    }
    if (figures.local) {
      sampleLocalMaps();
    }
    JobStatus status = runner.getJobStatus(id);
    int map = Math.round(100 * status.getMapProgress());
    int reduce = Math.round(100 * status.getReduceProgress());
    if (status.isJobComplete()) {
      finish(status);
    } else if (map != figures.mapPercent || reduce != figures.reducePercent) {
      figures.mapPercent = map;
      figures.reducePercent = reduce;
      folder.write(index, figures);
    }
  }

  /** The local runner times no tasks, but it tells how many are running. */
  private void sampleLocalMaps() throws IOException, InterruptedException {
    int running = runner.getClusterMetrics().getRunningMaps();
    long now = System.nanoTime();
    long cpu = SYSTEM.getProcessCpuTime();
    if (running > 0) {
      mapNanos += running * (now - sampleNanos);
      mapCpuNanos += cpu - sampleCpuNanos;
    }
    sampleNanos = now;
    sampleCpuNanos = cpu;
  }

  synchronized void finish(JobStatus status) throws IOException, InterruptedException {
    if (figures.finished) {
      return;
    }
    figures.jobMillis = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    figures.succeeded = status.getState() == JobStatus.State.SUCCEEDED;
    if (figures.succeeded) {
      figures.mapPercent = 100;
      figures.reducePercent = 100;
      takeCounters();
    } else if (!figures.local) {
      figures.failure = status.getFailureInfo();
    }
    figures.finished = true;
    folder.write(index, figures);
  }

  private void takeCounters() throws InterruptedException {
    try {
      Counters counters = runner.getJobCounters(id);
      for (CounterGroup group : counters == null ? new Counters() : counters) {
        Map<String, Long> values = new LinkedHashMap<>();
        for (Counter counter : group) {
          values.put(counter.getName(), counter.getValue());
        }
        figures.counters.put(group.getName(), values);
      }
      if (figures.local) {
        figures.mapMillis = NANOSECONDS.toMillis(mapNanos);
        figures.mapCpuMillis = NANOSECONDS.toMillis(mapCpuNanos);
      } else if (!figures.counters.isEmpty()) {
        figures.mapMillis =
            figures.counter(JobCounter.class.getName(), JobCounter.MILLIS_MAPS.name());
        figures.mapCpuMillis = clusterMapCpuMillis();
      }
    } catch (IOException e) {
      // The job's output can still be compared, so the driver must not fail for this.
      LOG.warn("Cannot get the counters of {}", id, e);
    }
  }

  private Long clusterMapCpuMillis() throws IOException, InterruptedException {
    long millis = 0;
    for (TaskReport task : runner.getTaskReports(id, TaskType.MAP)) {
      millis += task.getTaskCounters().findCounter(TaskCounter.CPU_MILLISECONDS).getValue();
    }
    return millis == 0 ? null : millis;
  }
}
