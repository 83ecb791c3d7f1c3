package io.spillway.reduce;

import io.spillway.bridge.Native;
import java.io.IOError;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;

/** The native counterpart of {@code MergeManagerImpl}. It refuses no fetch, and delays none. */
public final class NativeMerger<K, V> implements MergeManager<K, V> {
  /** How long the local runner's fetcher rests between its tries once the task has failed. */
  private static final long REST_MILLIS = 1000;

  final ShuffleConsumerPlugin.Context<?, ?> context;
  final ReducePlan plan;
  final ReduceSession session;

  /** Null unless {@code spillway.verify} is set. */
  final InputVerifier verifier;

  private final boolean local;
  private final AtomicInteger fetches = new AtomicInteger();
  private final AtomicLong recordBytes = new AtomicLong();
  private volatile IOError failure;
  private String orderRoute;

  /** Must run on the task's thread. */
  public NativeMerger(ShuffleConsumerPlugin.Context<?, ?> context, ReducePlan plan)
      throws IOException {
    this.context = context;
    this.plan = plan;
    local = context.getLocalMapFiles() != null;
    verifier = plan.verify ? new InputVerifier(plan) : null;
    session = new ReduceSession(context, plan, this);
    session.start();
  }

  /** Whether map outputs are files on this machine, as under the local runner and in uber mode. */
  boolean isLocal() {
    return local;
  }

  /** Once the task has failed, the local fetcher's calls do nothing, so that it gets to its end. */
  boolean isDraining() {
    return local && !session.isOpen();
  }

  @Override
  public void waitForResource() throws InterruptedException {
    if (!session.isOpen()) {
      if (!local) {
        throw new InterruptedException("The shuffle has ended");
      }
      // The local fetcher swallows everything, and ends only when it has been through its maps.
      Thread.sleep(REST_MILLIS);
    }
  }

  @Override
  public MapOutput<K, V> reserve(TaskAttemptID map, long rawLength, int fetcher) {
    return new Fetch<>(this, fetches.getAndIncrement(), map, rawLength);
  }

  /** Hadoop's scheduler makes these calls one at a time. */
  void committed(long bytes) {
    recordBytes.addAndGet(bytes);
    context.getMergedMapOutputsCounter().increment(1);
  }

  /**
   * The reducer's own trouble, as an error: a fetcher would blame an exception on the map. Later
   * troubles follow from the first.
   */
  synchronized IOError ownFailure(IOException cause) {
    if (failure == null) {
      failure = new IOError(cause);
    }
    return failure;
  }

  @Override
  public RawKeyValueIterator close() throws IOException {
    int batchBytes = session.startLastMerge();
    RawKeyValueIterator records = new MergedRecords(this, batchBytes, recordBytes.get());
    return verifier == null ? records : verifier.checking(records);
  }

  /** The reducer's iterator holds this merger, which keeps the session from closing itself. */
  int pull(byte[] batch) throws IOException {
    try {
      return session.pull(batch);
    } catch (Throwable e) {
      release();
      throw e;
    }
  }

  /** "built-in", "guessed", "Java" or "none", for the records so far; null after a failure. */
  public String orderRoute() {
    try {
      String route = session.route();
      // A single segment is in order whatever the order is.
      orderRoute = plan.order.builtIn == null && route.equals("built-in") ? "none" : route;
    } catch (IOException closed) {
      // The last answer stands.
    }
    return orderRoute;
  }

  /** For a task whose reducer has ended well. */
  public void finish() {
    orderRoute();
    try {
      context.getSpilledRecordsCounter().increment(session.summarize());
    } catch (IOException e) {
      Native.LOG.debug("Spillway has no summary of this task", e);
    }
    release();
  }

  /** Gives up the task's files and native memory. */
  public void release() {
    session.close();
  }
}
