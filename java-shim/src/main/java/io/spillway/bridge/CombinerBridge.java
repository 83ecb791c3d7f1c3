package io.spillway.bridge;

import io.spillway.fold.Fold;
import io.spillway.record.Batch;
import io.spillway.record.JobCombiner;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Runs the job's combiner between two native streams. It is set up as Hadoop's {@code
 * CombinerRunner} would set it up, and the same classes of Hadoop's form its groups.
 */
public final class CombinerBridge {
  private final RecordTypes types;
  private final TaskAttemptID task;
  private final TaskReporter reporter;
  private final RawComparator<Object> grouping;
  private final Tally inputRecords;
  private final Tally outputRecords;
  private final byte[] inputBuffer = CombinerInput.newBuffer();
  private final Batch batch;

  /** If the job sets a class for each API, the old one counts. */
  private final boolean oldApi;

  private final Class<?> type;

  /** Null unless the combiner is a proven fold. */
  private final SeriesFolding folding;

  /** {@code fold} is what the combiner is proven to do, or null. */
  @SuppressWarnings("unchecked")
  public CombinerBridge(
      MapOutputCollector.Context context, RecordTypes types, Fold fold, int batchBytes)
      throws IOException {
    JobConf job = types.job;
    this.types = types;
    task = context.getMapTask().getTaskID();
    reporter = context.getReporter();
    grouping = job.getCombinerKeyGroupingComparator();
    inputRecords = new Tally(reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS));
    outputRecords = new Tally(reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS));
    batch = new Batch(types, batchBytes, null);
    oldApi = JobCombiner.usesOldApi(job);
    type = JobCombiner.type(job);
    folding = fold == null ? null : new SeriesFolding(fold, job, grouping, inputRecords);
  }

  /** After the last run: why a proven fold had to be given unfolded values, or null. */
  public String foldObstacle() {
    return folding == null ? null : folding.obstacle();
  }

  /** The channel is valid only during this call, whatever threads the combiner leaves behind. */
  void combine(long channel) throws IOException, InterruptedException {
    Output output = new Output(channel);
    CombinerInput input = new CombinerInput(channel, inputBuffer, folding);
    try {
      if (oldApi) {
        runOldApi(input, output);
      } else {
        runNewApi(input, output);
      }
      output.push();
    } finally {
      input.end();
      output.end();
      inputRecords.publish();
      outputRecords.publish();
    }
  }

  @SuppressWarnings("unchecked")
  private void runOldApi(CombinerInput input, Output output) throws IOException {
    org.apache.hadoop.mapred.Reducer<Object, Object, Object, Object> combiner =
        (org.apache.hadoop.mapred.Reducer<Object, Object, Object, Object>)
            ReflectionUtils.newInstance(type, types.job);
    try {
      OldApiValues values = new OldApiValues(types, reporter, grouping, input, inputRecords);
      for (; values.more(); values.nextKey()) {
        combiner.reduce(values.getKey(), values, output, reporter);
      }
    } finally {
      combiner.close();
    }
  }

  @SuppressWarnings("unchecked")
  private void runNewApi(CombinerInput input, Output output)
      throws IOException, InterruptedException {
    Reducer<Object, Object, Object, Object> combiner =
        (Reducer<Object, Object, Object, Object>) ReflectionUtils.newInstance(type, types.job);
    NewApiContext context =
        new NewApiContext(types, task, reporter, grouping, input, inputRecords, output);
    combiner.run(new WrappedReducer<Object, Object, Object, Object>().getReducerContext(context));
  }

  /** Hadoop's counters share cache lines with those that the mapper's thread keeps writing. */
  private static final class Tally extends Counter {
    /** Often enough for a task's status to move, and seldom enough to cost nothing. */
    private static final int PUBLISHED_AT = 1024;

    private final Counter counter;
    private long unpublished;

    Tally(Counter counter) {
      this.counter = counter;
    }

    @Override
    public void increment(long amount) {
      unpublished += amount;
      if (unpublished >= PUBLISHED_AT) {
        publish();
      }
    }

    void publish() {
      counter.increment(unpublished);
      unpublished = 0;
    }
  }

  /** Streaming's combiner emits from a thread of its own. */
  private final class Output extends RecordWriter<Object, Object>
      implements OutputCollector<Object, Object> {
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
      boolean watched = folding != null && folding.trial.isWatching();
      if (watched) {
        push();
      }
      batch.add(key, value, 0);
      if (watched) {
        batch.showTo(folding.trial);
      }
      if (folding != null) {
        folding.combinerWrote();
      }
      if (batch.isFull()) {
        push();
      }
    }

    @Override
    public void write(Object key, Object value) throws IOException {
      collect(key, value);
    }

    @Override
    public void close(TaskAttemptContext context) {}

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
