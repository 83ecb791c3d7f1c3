package io.spillway;

import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Owns the native collector and its spill thread. Neither exists before it is needed, since Hadoop
 * does not close a collector whose task fails to start. Calls must not overlap.
 */
final class Engine {
  /** How long {@link #close} waits for a combiner or comparator that ignores interrupts. */
  private static final long PATIENCE_MILLIS = 3000;

  private final NativePlan plan;
  private final Callbacks callbacks;
  private final Thread spillThread;

  /** The task and the spill thread. The last of them to leave frees the handle. */
  private final AtomicInteger users = new AtomicInteger(1);

  private long handle;
  private boolean closed;

  /** Must run on the task's thread, from which the spill thread takes its class loader and user. */
  Engine(NativePlan plan, Callbacks callbacks) throws IOException {
    this.plan = plan;
    this.callbacks = callbacks;
    spillThread = new Thread(new Work(UserGroupInformation.getCurrentUser()), "SpillThread");
    spillThread.setDaemon(true);
  }

  private long handle() throws IOException {
    if (handle == 0) {
      handle = Native.open(plan, callbacks, Native.LOG.isDebugEnabled());
    }
    return handle;
  }

  boolean hasSpillThread() {
    return users.get() > 1;
  }

  /** The spill thread ends early only if it has failed. */
  boolean hasFailed() {
    return spillThread.getState() == Thread.State.TERMINATED;
  }

  private void startSpillThread() throws IOException {
    if (spillThread.getState() == Thread.State.NEW) {
      handle();
      users.incrementAndGet();
      try {
        spillThread.start();
      } catch (OutOfMemoryError e) {
        users.decrementAndGet();
        throw e;
      }
    }
  }

  void collect(Batch batch) throws IOException {
    // A task whose only batch is not full needs no second thread.
    if (batch.isFull()) {
      startSpillThread();
    }
    Native.collect(handle(), batch.bytes, batch.frames, batch.count);
  }

  long finish() throws IOException {
    return Native.finish(handle());
  }

  void close() {
    if (closed || handle == 0) {
      return;
    }
    closed = true;
    Native.stop(handle);
    spillThread.interrupt();
    boolean interrupted = Thread.interrupted();
    try {
      spillThread.join(PATIENCE_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    leave();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void leave() {
    if (users.decrementAndGet() == 0) {
      Native.free(handle);
      callbacks.close();
    }
  }

  private final class Work implements Runnable {
    private final UserGroupInformation user;

    Work(UserGroupInformation user) {
      this.user = user;
    }

    @Override
    public void run() {
      try {
        // From Java 23 on a thread no longer inherits its creator's user.
        user.doAs(
            new PrivilegedAction<Void>() {
              @Override
              public Void run() {
                Native.work(handle);
                return null;
              }
            });
      } finally {
        Native.stop(handle);
        leave();
        callbacks.progressIsDue = true;
      }
    }
  }
}
