package io.spillway.bench;

import static io.spillway.bench.TimedTask.print;

import java.io.File;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.AMFeedback;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Times a real reduce task from its shuffle's {@code init} to its {@code close}. */
final class TimedReduce extends ShuffleProbe {
  private Stopwatch stopwatch;
  private Reporter reporter;

  static void run(JobConf job, File folder) throws Exception {
    int maps = job.getInt(TimedTask.MAPS, 0);
    job.setNumMapTasks(maps);
    job.set(MRConfig.LOCAL_DIR, folder.getPath());
    install(job, TimedReduce.class);
    Map<TaskAttemptID, MapOutputFile> outputs = new HashMap<>();
    for (int map = 0; map < maps; map++) {
      Path file = new Path(MapOutputs.file(job, map).toString());
      outputs.put(
          new TaskAttemptID("bench", 1, TaskType.MAP, map, 0),
          new MROutputFiles() {
            @Override
            public Path getOutputFile() {
              return file;
            }
          });
    }
    int attempt = job.getInt(TimedTask.ATTEMPT, 0);
    ReduceTask task =
        new ReduceTask(
            "job.xml", new TaskAttemptID("bench", 1, TaskType.REDUCE, 0, attempt), 0, maps, 1);
    task.setConf(job);
    task.localizeConfiguration(job);
    task.setLocalMapFiles(outputs);
    // A task's JVM on YARN has done these before it creates the shuffle.
    FileSystem.getLocal(job);
    DefaultMetricsSystem.initialize("ReduceTask");
    task.run(job, umbilical());
    print("digest", digest);
  }

  private static TaskUmbilicalProtocol umbilical() {
    AMFeedback found = new AMFeedback();
    found.setTaskFound(true);
    Map<String, Object> answers = new HashMap<>();
    answers.put("statusUpdate", found);
    answers.put("canCommit", true);
    answers.put(
        "getMapCompletionEvents",
        new MapTaskCompletionEventsUpdate(TaskCompletionEvent.EMPTY_ARRAY, false));
    return (TaskUmbilicalProtocol)
        Proxy.newProxyInstance(
            TimedReduce.class.getClassLoader(),
            new Class<?>[] {TaskUmbilicalProtocol.class},
            (proxy, method, arguments) -> answers.get(method.getName()));
  }

  @Override
  public void init(Context<Object, Object> context) {
    reporter = context.getReporter();
    stopwatch = new Stopwatch();
    super.init(context);
  }

  @Override
  public void close() {
    super.close();
    stopwatch.stopAndPrint();
    print("native", reporter.getCounter("Spillway", "NATIVE_REDUCE_TASKS").getValue());
  }
}
