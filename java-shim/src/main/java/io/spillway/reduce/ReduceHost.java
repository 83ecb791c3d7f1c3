package io.spillway.reduce;

import io.spillway.bridge.TaskHost;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;

/** Where a reduce task's files go. */
final class ReduceHost extends TaskHost {
  private final MapOutputFile paths;
  private final TaskAttemptID attempt;

  ReduceHost(ShuffleConsumerPlugin.Context<?, ?> context) throws IOException {
    super(context.getJobConf(), context.getReporter());
    attempt = context.getReduceId();
    paths = context.getMapOutputFile();
    paths.setConf(context.getJobConf());
  }

  /** In uber mode the bare name is that of a map's output, and attempts share the folder. */
  @Override
  protected Path spillFile(int number, long size) throws IOException {
    TaskID slot = new TaskID(attempt.getJobID(), TaskType.MAP, number);
    return paths.getInputFileForWrite(slot, size).suffix("." + attempt + ".spill");
  }

  byte[] nameOf(Path file) {
    return encode(file);
  }
}
