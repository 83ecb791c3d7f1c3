package io.spillway.tools.compare;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.record.JobCombiner;
import io.spillway.tools.cli.OwnJar;
import io.spillway.tools.probe.Probes;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one job from inside the driver's process, and writes down its progress and figures. */
final class JobWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(JobWatcher.class);
  private static final int LOCAL_POLL_MILLIS = 5;
  private static final int CLUSTER_POLL_MILLIS = 500;

  private final ClientProtocol runner;
  private final JobID id;
  private final RunFolder folder;
  private final int index;
  private final JobFigures figures = new JobFigures();
  private final long startNanos = System.nanoTime();
  private final LocalClock localMaps = new LocalClock();
  private final LocalClock localReduces = new LocalClock();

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
    figures.inexactCombiner = JobCombiner.isSet(job) && Probes.foldOf(job) == null;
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
      sampleLocalTasks();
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

  private void sampleLocalTasks() throws IOException, InterruptedException {
    ClusterMetrics running = runner.getClusterMetrics();
    localMaps.sample(running.getRunningMaps());
    localReduces.sample(running.getRunningReduces());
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
        localMaps.sample(0);
        localReduces.sample(0);
        figures.mapMillis = localMaps.millis();
        figures.mapCpuMillis = localMaps.cpuMillis();
        figures.reduceMillis = localReduces.millis();
        figures.reduceCpuMillis = localReduces.cpuMillis();
      } else if (!figures.counters.isEmpty()) {
        figures.mapMillis = clusterMillis(Side.MAP);
        figures.mapCpuMillis = clusterCpuMillis(Side.MAP);
        figures.reduceMillis = clusterMillis(Side.REDUCE);
        figures.reduceCpuMillis = clusterCpuMillis(Side.REDUCE);
      }
    } catch (IOException e) {
      // The job's output can still be compared, so the driver must not fail for this.
      LOG.warn("Cannot get the counters of {}", id, e);
    }
  }

  private long clusterMillis(Side side) {
    return figures.counter(JobCounter.class.getName(), side.millis.name());
  }

  private Long clusterCpuMillis(Side side) throws IOException, InterruptedException {
    long millis = 0;
    for (TaskReport task : runner.getTaskReports(id, side.taskType)) {
      Counters counters = task.getTaskCounters();
      millis +=
          Math.max(
              counters.findCounter(TaskCounter.CPU_MILLISECONDS).getValue(),
              probedCpuMillis(counters));
    }
    return millis == 0 ? null : millis;
  }

  /** Looks without {@code findCounter}, which would add the counter and could pass a limit. */
  private static long probedCpuMillis(Counters counters) {
    for (CounterGroup group : counters) {
      if (group.getName().equals(Probes.COUNTERS)) {
        Counter counter = group.findCounter(Probes.CPU_MILLIS, false);
        return counter == null ? 0 : counter.getValue();
      }
    }
    return 0;
  }
}
