package io.spillway.bridge;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.Charset;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.util.Progressable;

/** What Rust calls for either side, by name and from any thread: see {@code src/host/mod.rs}. */
public abstract class TaskHost {
  /** Asks Hadoop for a path on a local disk with room for {@code size} bytes. */
  protected interface Allocator {
    Path allocate(long size) throws IOException;
  }

  protected final RawLocalFileSystem files;

  private final Progressable reporter;
  private final FileSystem.Statistics statistics;
  private final AtomicInteger spills = new AtomicInteger();

  @SuppressWarnings("deprecation") // The task's file counters are still read from these statistics.
  protected TaskHost(JobConf job, Progressable reporter) throws IOException {
    this.reporter = reporter;
    files = (RawLocalFileSystem) FileSystem.getLocal(job).getRaw();
    statistics = FileSystem.getStatistics("file", files.getClass());
  }

  /** A path that differs for each number, as {@link Allocator} would give it. */
  protected abstract Path spillFile(int number, long size) throws IOException;

  protected void idle() throws InterruptedIOException {
    heedInterrupt();
  }

  protected static void heedInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("The task was interrupted");
    }
  }

  protected void progress(long bytesRead, long bytesWritten) throws InterruptedIOException {
    statistics.incrementBytesRead(bytesRead);
    statistics.incrementBytesWritten(bytesWritten);
    reporter.progress();
  }

  protected final byte[] spillPath(long size) throws IOException {
    int number = spills.getAndIncrement();
    Allocator allocator =
        new Allocator() {
          @Override
          public Path allocate(long size) throws IOException {
            return spillFile(number, size);
          }
        };
    return encode(place(allocator, size));
  }

  /**
   * Chooses a disk by an upper estimate. Compressing and combining may need far less, so where no
   * disk has that much, it takes one of the emptiest and leaves it to the writes to fail.
   */
  protected static Path place(Allocator allocator, long estimate) throws IOException {
    // Hadoop may run chmod to make the folder, which a pending interrupt would abort.
    boolean interrupted = Thread.interrupted();
    try {
      for (long size = estimate; ; size /= 2) {
        try {
          return allocator.allocate(size);
        } catch (DiskErrorException e) {
          if (size <= 0) {
            throw e;
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The bytes by which this JVM would name the file to the system. */
  protected final byte[] encode(Path path) {
    Charset names = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
    return files.pathToFile(path).getAbsolutePath().getBytes(names);
  }
}
