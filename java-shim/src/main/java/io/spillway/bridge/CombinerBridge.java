package io.spillway.bridge;

import io.spillway.record.Batch;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Task.CombinerRunner;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Runs the job's combiner through Hadoop's {@code CombinerRunner}, between two native streams. */
public final class CombinerBridge {
  private final CombinerRunner<Object, Object> runner;
  private final Tally inputRecords;
  private final Tally outputRecords;
  private final RecordTypes types;
  private final byte[] inputBuffer = CombinerInput.newBuffer();
  private final Batch batch;

  public CombinerBridge(MapOutputCollector.Context context, RecordTypes types, int batchBytes)
      throws IOException, ClassNotFoundException {
    TaskReporter reporter = context.getReporter();
    inputRecords = new Tally(reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS));
    outputRecords = new Tally(reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS));
    runner =
        CombinerRunner.create(
            context.getJobConf(), context.getMapTask().getTaskID(), inputRecords, reporter, null);
    this.types = types;
    batch = new Batch(types, batchBytes, null);
  }

  /** The channel is valid only during this call, whatever threads the combiner leaves behind. */
  void combine(long channel) throws IOException, InterruptedException, ClassNotFoundException {
    Output output = new Output(channel);
    CombinerInput input = new CombinerInput(channel, inputBuffer);
    try {
      runner.combine(input, output);
      output.push();
    } finally {
      input.end();
      output.end();
      inputRecords.publish();
      outputRecords.publish();
    }
  }

  /** Hadoop's counters share cache lines with those that the mapper's thread keeps writing. */
  private static final class Tally extends Counter {
    private final Counter counter;
    private long unpublished;

    Tally(Counter counter) {
      this.counter = counter;
    }

    @Override
    public void increment(long amount) {
      unpublished += amount;
      if (unpublished >= 1024) {
        publish();
      }
    }

    void publish() {
      counter.increment(unpublished);
      unpublished = 0;
    }
  }

  /** Streaming's combiner emits from a thread of its own. */
  private final class Output implements OutputCollector<Object, Object> {
    private long channel;

    Output(long channel) {
      this.channel = channel;
    }

    @Override
    public synchronized void collect(Object key, Object value) throws IOException {
      if (channel == 0) {
        throw new IOException("The combiner emitted a record after it had returned");
      }
      outputRecords.increment(1);
      requireClass("key", key, types.keyClass);
      requireClass("value", value, types.valueClass);
      batch.add(key, value, 0);
      if (batch.isFull()) {
        push();
      }
    }

    synchronized void push() throws IOException {
      try {
        Native.push(channel, batch);
      } finally {
        batch.clear();
      }
    }

    synchronized void end() {
      channel = 0;
      batch.clear();
    }
  }

  private static void requireClass(String part, Object object, Class<?> type) throws IOException {
    if (object.getClass() != type) {
      throw new IOException("wrong " + part + " class: " + object.getClass() + " is not " + type);
    }
  }
}
