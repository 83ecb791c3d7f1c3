package io.spillway.map;

import io.spillway.record.Batch;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import java.util.ArrayDeque;

/**
 * Records that a combiner writes to the mapper's context, from the spill thread. Stock adds them to
 * the run that it is collecting. They wait here because the mapper may be waiting for the combiner.
 */
final class Strays {
  private final RecordTypes types;
  private final int batchBytes;
  private final ArrayDeque<Batch> batches = new ArrayDeque<>();

  Strays(RecordTypes types, int batchBytes) {
    this.types = types;
    this.batchBytes = batchBytes;
  }

  synchronized void add(Object key, Object value, int partition) throws IOException {
    if (batches.isEmpty() || batches.getLast().isFull()) {
      batches.add(new Batch(types, batchBytes, null));
    }
    batches.getLast().add(key, value, partition);
  }

  /** Null if there is none. */
  synchronized Batch take() {
    return batches.poll();
  }
}
