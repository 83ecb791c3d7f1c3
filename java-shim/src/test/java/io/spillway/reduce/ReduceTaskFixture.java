package io.spillway.reduce;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.SecretKey;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.AMFeedback;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * A real {@link ReduceTask} for partition 0, brought to the point where it would create its shuffle
 * plugin, and a stand-in for its application master.
 */
public final class ReduceTaskFixture {
  public static final String SPILLWAY = "io.spillway.NativeShuffle";
  public static final String STOCK = "org.apache.hadoop.mapreduce.task.reduce.Shuffle";
  static final SecretKey SECRET = JobTokenSecretManager.createSecretKey(new byte[] {1, 2, 3});

  public final JobConf job;
  public final ReduceTask task;
  public final Task.TaskReporter reporter;
  public final TaskStatus status;
  public final TaskUmbilicalProtocol umbilical;

  private final List<TaskCompletionEvent> events = new CopyOnWriteArrayList<>();
  private Map<TaskAttemptID, MapOutputFile> localMapFiles;

  /** Uses a copy of {@code conf}, with {@code localDirs} as the task's local folders. */
  public ReduceTaskFixture(JobConf conf, int maps, int attempt, File... localDirs)
      throws IOException {
    job = new JobConf(conf);
    String[] paths = new String[localDirs.length];
    for (int i = 0; i < paths.length; i++) {
      paths[i] = localDirs[i].getPath();
    }
    job.setStrings(MRConfig.LOCAL_DIR, paths);
    job.setNumMapTasks(maps);
    TaskAttemptID id = new TaskAttemptID("test", 1, TaskType.REDUCE, 0, attempt);
    task = new ReduceTask("job.xml", id, 0, maps, 1);
    task.setConf(job);
    task.localizeConfiguration(job);
    task.setShuffleSecret(SECRET);
    Class<?>[] protocol = {TaskUmbilicalProtocol.class};
    umbilical =
        (TaskUmbilicalProtocol)
            Proxy.newProxyInstance(getClass().getClassLoader(), protocol, new Master());
    try {
      Constructor<Task.TaskReporter> constructor =
          Task.TaskReporter.class.getDeclaredConstructor(
              Task.class, Progress.class, TaskUmbilicalProtocol.class);
      constructor.setAccessible(true);
      reporter = constructor.newInstance(task, task.getProgress(), umbilical);
      Field field = Task.class.getDeclaredField("taskStatus");
      field.setAccessible(true);
      status = (TaskStatus) field.get(task);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("ReduceTask differs in this Hadoop version", e);
    }
  }

  public static TaskAttemptID mapId(int map, int attempt) {
    return new TaskAttemptID("test", 1, TaskType.MAP, map, attempt);
  }

  /** Has the task read these map outputs as the local runner's does. Each index is beside it. */
  public ReduceTaskFixture fetchLocally(List<File> outputs) {
    localMapFiles = new HashMap<>();
    for (File output : outputs) {
      MapOutputFile file =
          new MROutputFiles() {
            @Override
            public Path getOutputFile() {
              return new Path(output.getAbsolutePath());
            }
          };
      localMapFiles.put(mapId(localMapFiles.size(), 0), file);
    }
    task.setLocalMapFiles(localMapFiles);
    return this;
  }

  /** Tells the task that these attempts' outputs can be fetched from these addresses. */
  public void announce(Map<TaskAttemptID, String> addresses) {
    List<TaskCompletionEvent> added = new ArrayList<>();
    for (Map.Entry<TaskAttemptID, String> map : addresses.entrySet()) {
      TaskCompletionEvent.Status done = TaskCompletionEvent.Status.SUCCEEDED;
      added.add(new TaskCompletionEvent(0, map.getKey(), 0, true, done, map.getValue()));
    }
    events.addAll(added);
  }

  /**
   * What {@code ReduceTask.run} gives its plugin. The copy and sort phases are added here, so call
   * this once, and instead of {@code task.run(job, umbilical)}.
   */
  public <K, V> ShuffleConsumerPlugin.Context<K, V> context() throws IOException {
    Progress copy = task.getProgress().addPhase("copy");
    Progress sort = task.getProgress().addPhase("sort");
    task.getProgress().addPhase("reduce");
    Task.CombineOutputCollector<K, V> combined =
        new Task.CombineOutputCollector<>(
            reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS), reporter, job);
    return new ShuffleConsumerPlugin.Context<>(
        task.getTaskID(),
        job,
        FileSystem.getLocal(job),
        umbilical,
        new LocalDirAllocator(MRConfig.LOCAL_DIR),
        reporter,
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null,
        job.getCombinerClass(),
        job.getCombinerClass() == null ? null : combined,
        reporter.getCounter(TaskCounter.SPILLED_RECORDS),
        reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS),
        reporter.getCounter(TaskCounter.SHUFFLED_MAPS),
        reporter.getCounter(TaskCounter.REDUCE_SHUFFLE_BYTES),
        reporter.getCounter(TaskCounter.FAILED_SHUFFLE),
        reporter.getCounter(TaskCounter.MERGED_MAP_OUTPUTS),
        status,
        copy,
        sort,
        task,
        task.getMapOutputFile(),
        localMapFiles);
  }

  private final class Master implements InvocationHandler {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      if (method.getName().equals("getMapCompletionEvents")) {
        TaskCompletionEvent[] all = events.toArray(new TaskCompletionEvent[0]);
        int from = (Integer) arguments[1];
        int to = Math.min(all.length, from + (Integer) arguments[2]);
        return new MapTaskCompletionEventsUpdate(Arrays.copyOfRange(all, from, to), false);
      }
      if (method.getReturnType() == AMFeedback.class) {
        AMFeedback feedback = new AMFeedback();
        feedback.setTaskFound(true);
        return feedback;
      }
      return method.getReturnType() == boolean.class ? Boolean.TRUE : null;
    }
  }
}
