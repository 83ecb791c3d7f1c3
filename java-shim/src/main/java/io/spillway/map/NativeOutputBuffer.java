package io.spillway.map;

import io.spillway.record.Batch;
import io.spillway.verify.OutputVerifier;
import java.io.IOException;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** The native counterpart of {@code MapOutputBuffer}: its checks, counters and life cycle. */
public final class NativeOutputBuffer<K, V> implements MapOutputCollector<K, V> {
  private final MapPlan plan;
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final int partitions;

  /** Held through a flush, during which {@link #collect} must stay open to other threads. */
  private final Object flushLock = new Object();

  private Context context;
  private TaskReporter reporter;
  private Counter outputRecords;
  private Counter outputBytes;
  private Counter materializedBytes;
  private MapHost host;
  private MapSession session;
  private Thread spillThread;
  private Strays strays;
  private OutputVerifier verifier;

  /** Null while Rust has it, and once the collector is flushing, has failed or has been closed. */
  private Batch batch;

  private volatile Throwable failure;
  private volatile boolean flushed;

  public NativeOutputBuffer(MapPlan plan) {
    this.plan = plan;
    keyClass = plan.types.keyClass;
    valueClass = plan.types.valueClass;
    partitions = plan.types.job.getNumReduceTasks();
  }

  @Override
  public synchronized void init(Context context) throws IOException, ClassNotFoundException {
    this.context = context;
    reporter = context.getReporter();
    outputRecords = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    outputBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_BYTES);
    materializedBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES);
    MapSpec spec = new MapSpec(plan);
    host = new MapHost(context, plan.stock);
    session = new MapSession(context, plan, spec, host);
    spillThread = session.thread;
    strays = new Strays(plan.types, spec.batchBytes);
    batch = new Batch(plan.types, spec.batchBytes, session);
    if (plan.verify) {
      verifier = new OutputVerifier(context.getJobConf(), plan.combiner.type != null, reporter);
    }
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException {
    if (key.getClass() != keyClass
        || value.getClass() != valueClass
        || partition < 0
        || partition >= partitions) {
      throw refusal(key, value, partition);
    }
    if (Thread.currentThread() == spillThread) {
      strays.add(key, value, partition);
    } else {
      add(key, value, partition);
    }
  }

  private synchronized void add(K key, V value, int partition) throws IOException {
    Batch batch = this.batch;
    if (batch == null) {
      // Stock has cut its last run by now, so it too drops what a combiner emits to the mapper.
      if (Thread.currentThread() == host.flusher) {
        count(1, 0);
        return;
      }
      throw ended();
    }
    if (host.progressIsDue) {
      reportProgress();
    }
    count(1, batch.add(key, value, partition));
    if (batch.isFull()) {
      send();
    }
  }

  /** Mappers can read these at any time. Counter.increment would examine the counter's name. */
  private void count(int records, long bytes) {
    outputRecords.setValue(outputRecords.getValue() + records);
    outputBytes.setValue(outputBytes.getValue() + bytes);
  }

  /** Reporting each record would cost a memory fence each. The spill thread asks for the next. */
  private void reportProgress() throws IOException {
    host.progressIsDue = false;
    Thread.State state = spillThread.getState();
    if (state == Thread.State.NEW) {
      host.progressIsDue = true;
    }
    reporter.progress();
    // The spill thread ends early only if it has failed.
    if (state == Thread.State.TERMINATED) {
      send();
    }
  }

  /** In stock's words, which jobs and tests look for. */
  private IOException refusal(K key, V value, int partition) {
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
        ? new IOException(
            "The map output collector is "
                + (flushed || host.flusher != null ? "flushed" : "closed"))
        : new IOException("Spill failed: " + failure, failure);
  }

  private void send() throws IOException {
    Batch full = batch;
    batch = null;
    try {
      host.collected(full.size());
      handOver(full);
      handOverStrays();
    } catch (Error e) {
      fail(e);
      throw e;
    } catch (Exception e) {
      // Wrapped, so that a mapper does not take a combiner's exception for one of its own.
      fail(e);
      throw ended();
    }
    batch = full;
  }

  private void handOver(Batch records) throws IOException {
    if (verifier != null) {
      records.showTo(verifier);
    }
    // A task whose only batch is not full needs no second thread.
    if (records.isFull()) {
      session.startThread();
    }
    session.collect(records);
    records.clear();
  }

  /** Returns whether there were any. */
  private boolean handOverStrays() throws IOException {
    boolean any = false;
    for (Batch records = strays.take(); records != null; records = strays.take()) {
      count(records.count(), records.size());
      handOver(records);
      any = true;
    }
    return any;
  }

  @Override
  public void flush() throws IOException {
    synchronized (flushLock) {
      if (flushed) {
        return;
      }
      Batch last = takeLastBatch();
      try {
        finish(last);
      } catch (Throwable e) {
        // Hadoop may never call close after this.
        fail(e);
        throw e;
      } finally {
        host.flusher = null;
      }
      flushed = true;
      context.getMapTask().getSortPhase().complete();
    }
  }

  private synchronized Batch takeLastBatch() throws IOException {
    Batch last = batch;
    if (last == null) {
      throw ended();
    }
    batch = null;
    host.flusher = Thread.currentThread();
    return last;
  }

  private void finish(Batch last) throws IOException {
    handOver(last);
    do {
      session.drain();
    } while (handOverStrays());
    materializedBytes.increment(session.finish());
    close();
    if (verifier != null) {
      host.verifyOutput(verifier);
    }
  }

  private void fail(Throwable cause) {
    failure = cause;
    close();
  }

  @Override
  public void close() {
    // First, so that a thread that waits inside collect lets go of this object.
    session.close();
    synchronized (this) {
      batch = null;
    }
  }

  /** After a flush: why a proven fold had to be given unfolded values, or null. */
  public String foldObstacle() {
    return session.foldObstacle();
  }

  /** See {@code NativeCollector.orderRoute}. */
  public String orderRoute() {
    return session.orderRoute;
  }
}
