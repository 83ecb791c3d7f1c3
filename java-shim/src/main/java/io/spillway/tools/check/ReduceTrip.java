package io.spillway.tools.check;

import io.spillway.NativeShuffle;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.AMFeedback;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** Runs a real reduce task on Spillway's shuffle, over copies of one map task's output. */
final class ReduceTrip {
  /** Enough for a merge. */
  private static final int COPIES = 2;

  private static final String EXPECTED = "io.spillway.check.checksum";

  private ReduceTrip() {}

  /** A record's share of a partition's checksum. */
  static long checksum(Text key, BytesWritable value) {
    return (long) key.hashCode() << 32 | Integer.toUnsignedLong(value.hashCode());
  }

  /** Throws unless the reducer receives, in order, records with the partition's checksum. */
  static void run(StandaloneMapTask map, int partition, long checksum)
      throws IOException, InterruptedException, ClassNotFoundException {
    JobConf job = new JobConf(map.job);
    job.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, NativeShuffle.class.getName());
    job.setNumMapTasks(COPIES);
    job.setUseNewReducer(true);
    job.set(MRJobConfig.REDUCE_CLASS_ATTR, Inspector.class.getName());
    job.set(MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR, NullOutputFormat.class.getName());
    job.setLong(EXPECTED, COPIES * checksum);

    Map<TaskAttemptID, MapOutputFile> outputs = new HashMap<>();
    for (int copy = 0; copy < COPIES; copy++) {
      outputs.put(attempt(TaskType.MAP, copy), map.task.getMapOutputFile());
    }
    ReduceTask task =
        new ReduceTask("job.xml", attempt(TaskType.REDUCE, partition), partition, COPIES, 1);
    task.setConf(job);
    task.localizeConfiguration(job);
    task.setLocalMapFiles(outputs);
    task.run(job, idleMaster());
  }

  private static TaskAttemptID attempt(TaskType type, int task) {
    return new TaskAttemptID("check", 1, type, task, 0);
  }

  private static TaskUmbilicalProtocol idleMaster() {
    return (TaskUmbilicalProtocol)
        Proxy.newProxyInstance(
            TaskUmbilicalProtocol.class.getClassLoader(),
            new Class<?>[] {TaskUmbilicalProtocol.class},
            (proxy, method, arguments) -> answer(method));
  }

  private static Object answer(Method method) {
    if (method.getReturnType() == MapTaskCompletionEventsUpdate.class) {
      return new MapTaskCompletionEventsUpdate(TaskCompletionEvent.EMPTY_ARRAY, false);
    }
    if (method.getReturnType() == AMFeedback.class) {
      AMFeedback carryOn = new AMFeedback();
      carryOn.setTaskFound(true);
      return carryOn;
    }
    return null;
  }

  static final class Inspector extends Reducer<Text, BytesWritable, Void, Void> {
    private final Text previous = new Text();
    private long sum;

    @Override
    protected void reduce(Text key, Iterable<BytesWritable> values, Context context)
        throws IOException {
      if (previous.compareTo(key) >= 0) {
        throw new IOException("the reducer received its keys out of order");
      }
      previous.set(key);
      for (BytesWritable value : values) {
        sum += checksum(key, value);
      }
    }

    @Override
    protected void cleanup(Context context) throws IOException {
      if (sum != context.getConfiguration().getLong(EXPECTED, 0)) {
        throw new IOException("the reducer received other records than were collected");
      }
    }
  }
}
