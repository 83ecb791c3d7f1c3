package io.spillway.bridge;

import io.spillway.record.Batch;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The entry points that belong to neither side, and the log that Rust writes to. */
public final class Native {
  public static final Logger LOG = LoggerFactory.getLogger("io.spillway.NativeCollector");

  private Native() {}

  /** The library's version and a hash of its sources. */
  static native String build();

  /**
   * Copies up to {@code most} bytes of a combiner's input, and returns their number: 0 at the end.
   */
  static native int pull(long channel, byte[] bytes, int offset, int most) throws IOException;

  static native void push(long channel, Batch batch) throws IOException;

  static boolean logsDebug() {
    return LOG.isDebugEnabled();
  }

  static void warn(String line) {
    LOG.warn(line);
  }

  static void info(String line) {
    LOG.info(line);
  }

  static void debug(String line) {
    LOG.debug(line);
  }
}
