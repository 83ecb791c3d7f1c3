package io.spillway;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The entry points in {@code src/jvm/mod.rs}. Each may rethrow anything that a callback threw. */
final class Native {
  static final Logger LOG = LoggerFactory.getLogger(NativeCollector.class);

  private Native() {}

  static native String version();

  static native long open(NativePlan plan, Callbacks callbacks, boolean debug) throws IOException;

  static native void collect(long collector, byte[] bytes, int[] frames, int count)
      throws IOException;

  /** Returns when the collector has finished, failed or been stopped. */
  static native void work(long collector);

  /** Returns the length of the output. */
  static native long finish(long collector) throws IOException;

  static native void stop(long collector);

  static native void free(long collector);

  /** Copies the next stretch of a combiner's input, and returns its length: zero at the end. */
  static native int pull(long channel, byte[] bytes, int offset) throws IOException;

  static native void push(long channel, byte[] bytes, int[] frames, int count) throws IOException;

  /** Called from Rust, with the levels of its {@code log} crate. */
  static void log(int level, String line) {
    if (level <= 2) {
      LOG.warn(line);
    } else if (level == 3) {
      LOG.info(line);
    } else {
      LOG.debug(line);
    }
  }
}
