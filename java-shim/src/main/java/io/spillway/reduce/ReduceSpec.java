package io.spillway.reduce;

import io.spillway.codec.CodecSpec;
import io.spillway.order.OrderSpec;
import io.spillway.plan.Container;
import io.spillway.plan.Storage;
import io.spillway.plan.TaskJvm;
import java.io.IOException;

/** The twin of Rust's {@code ReduceSpec}, which describes the fields. */
final class ReduceSpec {
  final int maps;
  final OrderSpec order;
  final CodecSpec codec;
  final Storage.SpillCompression spillCompression;
  final byte[] cipherKey;
  final long mostNative;
  final long leastNative = TaskJvm.LEAST_NATIVE;
  final Container container;
  final boolean triesStreams;

  /** Must run on the task's thread, whose user holds the key. */
  ReduceSpec(ReducePlan plan) throws IOException {
    maps = plan.types.job.getNumMapTasks();
    order = plan.order.spec;
    codec = plan.codec.spec;
    spillCompression = plan.storage.spillCompression;
    cipherKey = plan.storage.cipherKey();
    mostNative = plan.memory.budget;
    container = plan.jvm.container;
    // An earlier attempt may have failed on a bad stream, for which the map has to be blamed.
    triesStreams = plan.jvm.attempt > 0;
  }
}
