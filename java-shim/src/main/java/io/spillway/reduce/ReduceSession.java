package io.spillway.reduce;

import io.spillway.bridge.Session;
import io.spillway.bridge.Spec;
import io.spillway.order.JavaOrder;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * The native shuffle; see {@code src/jvm/reduce.rs}. Hadoop tells a plugin nothing when the reducer
 * throws, so the session also closes itself at any sign that its task is over.
 */
final class ReduceSession extends Session {
  /** Any will do: the hook needs none of Hadoop's file systems. */
  private static final int HOOK_PRIORITY = 0;

  private static final long HOOK_SECONDS = 10;

  final ReduceHost host;

  private final ReduceSpec spec;
  private final JavaOrder order;
  private final WeakReference<Object> owner;
  private final Thread taskThread = Thread.currentThread();
  private final TaskStatus status;
  private final Runnable onExit =
      new Runnable() {
        @Override
        public void run() {
          close();
        }
      };

  /** The session lasts no longer than {@code owner} can be reached. */
  ReduceSession(ShuffleConsumerPlugin.Context<?, ?> context, ReducePlan plan, Object owner)
      throws IOException {
    super("SpillwayMerge");
    this.owner = new WeakReference<>(owner);
    status = context.getStatus();
    host = new ReduceHost(context);
    spec = new ReduceSpec(plan);
    order = plan.order.builtIn == null ? new JavaOrder(plan.order.comparator) : null;
  }

  void start() throws IOException {
    try {
      startThread();
      ShutdownHookManager.get()
          .addShutdownHook(onExit, HOOK_PRIORITY, HOOK_SECONDS, TimeUnit.SECONDS);
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  @Override
  protected long create() throws IOException {
    return open(Spec.toJson(spec), host, order);
  }

  /** After a failure it only watches, so that the task's next call still learns the cause. */
  @Override
  protected void work(long handle) {
    while (isOpen()) {
      if (!taskThread.isAlive()
          || status.getPhase() == TaskStatus.Phase.CLEANUP
          || owner.get() == null) {
        close();
      } else if (!turn(handle) && isOpen()) {
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      }
    }
  }

  @Override
  protected void freed() {
    try {
      ShutdownHookManager.get().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      // Then the hook is running, or has run.
    }
  }

  private static native long open(String spec, ReduceHost host, JavaOrder order) throws IOException;

  /** The spec as Rust understands it. */
  static native String echo(String spec) throws IOException;

  private static native boolean turn(long handle);

  @Override
  protected native void stop(long handle);

  @Override
  protected native void free(long handle);

  void begin(int fetch, int map, long storedLength, long rawLength) throws IOException {
    try (Use use = new Use()) {
      begin(use.handle, fetch, map, storedLength, rawLength);
    }
  }

  private static native void begin(
      long handle, int fetch, int map, long storedLength, long rawLength) throws IOException;

  void append(int fetch, byte[] bytes, int length) throws IOException {
    try (Use use = new Use()) {
      append(use.handle, fetch, bytes, length);
    }
  }

  private static native void append(long handle, int fetch, byte[] bytes, int length)
      throws IOException;

  /**
   * Returns what is wrong with the segment, or null. {@code crc} is null if Java has checked it.
   */
  String end(int fetch, Integer crc) throws IOException {
    try (Use use = new Use()) {
      return end(use.handle, fetch, crc != null, crc == null ? 0 : crc);
    }
  }

  private static native String end(long handle, int fetch, boolean hasCrc, int crc)
      throws IOException;

  /** Takes the place of appending and ending, for a segment in a local file. */
  String endInPlace(int fetch, byte[] file, long offset, int crc) throws IOException {
    try (Use use = new Use()) {
      return endInPlace(use.handle, fetch, file, offset, crc);
    }
  }

  private static native String endInPlace(long handle, int fetch, byte[] file, long offset, int crc)
      throws IOException;

  void commit(int fetch) throws IOException {
    try (Use use = new Use()) {
      commit(use.handle, fetch);
    }
  }

  private static native void commit(long handle, int fetch) throws IOException;

  void abort(int fetch) throws IOException {
    try (Use use = new Use()) {
      abort(use.handle, fetch);
    }
  }

  private static native void abort(long handle, int fetch) throws IOException;

  /** Returns the length of the longest batch. */
  int startLastMerge() throws IOException {
    try (Use use = new Use()) {
      return startLastMerge(use.handle);
    }
  }

  private static native int startLastMerge(long handle) throws IOException;

  /** Puts the next batch at the start of the array, and returns its length: 0 at the end. */
  int pull(byte[] batch) throws IOException {
    try (Use use = new Use()) {
      return pull(use.handle, batch);
    }
  }

  private static native int pull(long handle, byte[] batch) throws IOException;

  /** Logs the task's summary, and returns the number of records that were read from files. */
  long summarize() throws IOException {
    try (Use use = new Use()) {
      return summarize(use.handle);
    }
  }

  private static native long summarize(long handle) throws IOException;

  String route() throws IOException {
    try (Use use = new Use()) {
      return route(use.handle);
    }
  }

  private static native String route(long handle) throws IOException;
}
