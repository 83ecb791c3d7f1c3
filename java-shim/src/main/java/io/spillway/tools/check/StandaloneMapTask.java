package io.spillway.tools.check;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitIndex;
import org.apache.hadoop.util.Progress;

/** A real {@link MapTask} with no job around it, at the point where it creates its collector. */
public final class StandaloneMapTask {
  public final JobConf job;
  public final MapTask task;
  public final Task.TaskReporter reporter;

  /** Uses a copy of {@code conf}, with {@code localDirs} as the task's local folders. */
  public StandaloneMapTask(JobConf conf, int attempt, File... localDirs) throws IOException {
    job = new JobConf(conf);
    job.setStrings(
        MRConfig.LOCAL_DIR, Arrays.stream(localDirs).map(File::getPath).toArray(String[]::new));
    TaskAttemptID id = new TaskAttemptID("standalone", 1, TaskType.MAP, 0, attempt);
    task = new MapTask("job.xml", id, 0, new TaskSplitIndex(), 1);
    task.setConf(job);
    task.localizeConfiguration(job);
    // MapTask.run makes the phases and the reporter, and would go on to run a mapper.
    task.getProgress().addPhase("map", 0.667f);
    try {
      Field sortPhase = MapTask.class.getDeclaredField("sortPhase");
      sortPhase.setAccessible(true);
      sortPhase.set(task, task.getProgress().addPhase("sort", 0.333f));
      Constructor<Task.TaskReporter> constructor =
          Task.TaskReporter.class.getDeclaredConstructor(
              Task.class, Progress.class, TaskUmbilicalProtocol.class);
      constructor.setAccessible(true);
      reporter = constructor.newInstance(task, task.getProgress(), null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("MapTask differs in this Hadoop version", e);
    }
  }

  public MapOutputCollector.Context context() {
    return new MapOutputCollector.Context(task, job, reporter);
  }
}
