package io.spillway;

import io.spillway.order.KeyLayout;
import io.spillway.plan.Plan;
import io.spillway.verify.OutputVerifier;
import java.io.IOException;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** The native counterpart of {@code MapOutputBuffer}: its checks, counters and life cycle. */
final class NativeOutputBuffer<K, V> implements MapOutputCollector<K, V> {
  private final Plan plan;
  private final NativePlan nativePlan;
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final int partitions;

  private Context context;
  private TaskReporter reporter;
  private Counter outputRecords;
  private Counter outputBytes;
  private Counter materializedBytes;
  private Callbacks callbacks;
  private Engine engine;
  private OutputVerifier verifier;

  /** Null once the collector has been flushed, has failed or has been closed. */
  private Batch batch;

  private Throwable failure;
  private boolean flushed;

  NativeOutputBuffer(Plan plan, NativePlan nativePlan) {
    this.plan = plan;
    this.nativePlan = nativePlan;
    keyClass = plan.types.keyClass;
    valueClass = plan.types.valueClass;
    partitions = (int) nativePlan.partitions;
  }

  @Override
  public synchronized void init(Context context) throws IOException, ClassNotFoundException {
    this.context = context;
    reporter = context.getReporter();
    outputRecords = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    outputBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_BYTES);
    materializedBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES);
    callbacks = new Callbacks(context, plan, (int) nativePlan.batchBytes);
    engine = new Engine(nativePlan, callbacks);
    batch = new Batch(plan.types, (int) nativePlan.batchBytes);
    if (plan.verify) {
      verifier = new OutputVerifier(context.getJobConf(), plan.combiner.type != null, reporter);
    }
  }

  @Override
  public synchronized void collect(K key, V value, int partition) throws IOException {
    Batch batch = this.batch;
    if (batch == null
        || key.getClass() != keyClass
        || value.getClass() != valueClass
        || partition < 0
        || partition >= partitions) {
      throw refusal(key, value, partition);
    }
    if (callbacks.progressIsDue) {
      reportProgress();
    }
    int size = batch.add(key, value, partition);
    // Mappers can read these at any time. Counter.increment would examine the counter's name.
    outputRecords.setValue(outputRecords.getValue() + 1);
    outputBytes.setValue(outputBytes.getValue() + size);
    if (batch.isFull()) {
      send();
    }
  }

  /** Reporting each record would cost a memory fence each. The spill thread asks for the next. */
  private void reportProgress() throws IOException {
    callbacks.progressIsDue = false;
    if (!engine.hasSpillThread()) {
      callbacks.progressIsDue = true;
    }
    reporter.progress();
    if (engine.hasFailed()) {
      send();
    }
  }

  /** In stock's words, which jobs and tests look for. */
  private IOException refusal(K key, V value, int partition) {
    if (batch == null) {
      return ended();
    }
    if (key.getClass() != keyClass) {
      return mismatch("key", keyClass, key);
    }
    if (value.getClass() != valueClass) {
      return mismatch("value", valueClass, value);
    }
    return new IOException("Illegal partition for " + key + " (" + partition + ")");
  }

  private static IOException mismatch(String part, Class<?> expected, Object received) {
    return new IOException(
        String.format(
            "Type mismatch in %s from map: expected %s, received %s",
            part, expected.getName(), received.getClass().getName()));
  }

  private IOException ended() {
    return failure == null
        ? new IOException("The map output collector is " + (flushed ? "flushed" : "closed"))
        : new IOException("Spill failed: " + failure, failure);
  }

  private void send() throws IOException {
    try {
      handOver();
    } catch (Error e) {
      fail(e);
      throw e;
    } catch (Exception e) {
      // Wrapped, so that a mapper does not take a combiner's exception for one of its own.
      fail(e);
      throw ended();
    }
  }

  private void handOver() throws IOException {
    if (nativePlan.order == null) {
      // Here and not on the spill thread: a key's write may rely on being called one at a time.
      nativePlan.order =
          KeyLayout.describe(plan.types, plan.order.comparator, batch.sampleKeys()).encode();
    }
    if (verifier != null) {
      batch.showTo(verifier);
    }
    engine.collect(batch);
    batch.clear();
  }

  @Override
  public synchronized void flush() throws IOException {
    if (flushed) {
      return;
    }
    if (batch == null) {
      throw ended();
    }
    try {
      handOver();
      materializedBytes.increment(engine.finish());
      close();
      if (verifier != null) {
        callbacks.verifyOutput(verifier);
      }
    } catch (Throwable e) {
      // Hadoop may never call close after this.
      fail(e);
      throw e;
    }
    flushed = true;
    context.getMapTask().getSortPhase().complete();
  }

  private void fail(Throwable cause) {
    failure = cause;
    close();
  }

  @Override
  public synchronized void close() {
    batch = null;
    engine.close();
  }
}
