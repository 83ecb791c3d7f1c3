package io.spillway.testing;

import java.io.IOException;

/** What a mapper emits. Every call of {@link #emit} must give the same records. */
@FunctionalInterface
public interface Records {
  Records NONE = out -> {};

  void emit(Sink out) throws Exception;

  default Records then(Records next) {
    return out -> {
      emit(out);
      next.emit(out);
    };
  }

  /** Where records go. As in Hadoop, the caller may reuse its objects. */
  @FunctionalInterface
  interface Sink {
    void collect(Object key, Object value, int partition) throws IOException, InterruptedException;
  }
}
