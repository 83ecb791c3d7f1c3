package io.spillway.bridge;

import java.io.IOException;
import java.security.PrivilegedAction;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Owns one native object and the thread that it may borrow. Neither exists before it is needed,
 * since Hadoop does not close a plugin whose task fails to start. Any thread may use or close it at
 * any time: the last one to leave frees the object.
 */
public abstract class Session {
  /** How long {@link #close} waits for a combiner or comparator that ignores interrupts. */
  private static final long PATIENCE_MILLIS = 3000;

  /** Calls {@link #work}. */
  public final Thread thread;

  private long handle;
  private int users;
  private boolean closed;

  /** Must run on the task's thread, from which the other takes its class loader and user. */
  protected Session(String threadName) throws IOException {
    thread = new Thread(new Work(UserGroupInformation.getCurrentUser()), threadName);
    thread.setDaemon(true);
  }

  protected abstract long create() throws IOException;

  /** Returns when the object has finished, failed or been stopped. */
  protected abstract void work(long handle);

  /** Makes calls that are under way, and later ones, return soon. */
  protected abstract void stop(long handle);

  protected abstract void free(long handle);

  /** Runs on the borrowed thread as it ends. */
  protected void threadEnded() {}

  /** Runs once nothing can call back any more. */
  protected void freed() {}

  /** One user's hold on the native object. */
  protected final class Use implements AutoCloseable {
    /** Valid until this is closed. */
    public final long handle = enter();

    public Use() throws IOException {}

    @Override
    public void close() {
      leave();
    }
  }

  private synchronized long enter() throws IOException {
    if (closed) {
      throw new IOException("The task's native part has been closed");
    }
    if (handle == 0) {
      handle = create();
    }
    users++;
    return handle;
  }

  private void leave() {
    synchronized (this) {
      if (--users > 0 || !closed) {
        return;
      }
    }
    free(handle);
    freed();
  }

  public final synchronized boolean isOpen() {
    return handle != 0 && !closed;
  }

  public final void startThread() throws IOException {
    if (thread.getState() == Thread.State.NEW) {
      enter();
      try {
        thread.start();
      } catch (OutOfMemoryError e) {
        leave();
        throw e;
      }
    }
  }

  public final void close() {
    synchronized (this) {
      boolean wasOpen = isOpen();
      closed = true;
      if (!wasOpen) {
        return;
      }
      users++;
    }
    stop(handle);
    if (thread != Thread.currentThread()) {
      endThread();
    }
    leave();
  }

  private void endThread() {
    thread.interrupt();
    boolean interrupted = Thread.interrupted();
    try {
      thread.join(PATIENCE_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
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
                work(handle);
                return null;
              }
            });
      } finally {
        threadEnded();
        leave();
      }
    }
  }
}
