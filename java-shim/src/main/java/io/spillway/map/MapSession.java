package io.spillway.map;

import io.spillway.bridge.CombinerBridge;
import io.spillway.bridge.Session;
import io.spillway.bridge.Spec;
import io.spillway.codec.CodecSpec;
import io.spillway.codec.JavaCodec;
import io.spillway.order.JavaOrder;
import io.spillway.record.Batch;
import java.io.IOException;
import org.apache.hadoop.mapred.MapOutputCollector;

/**
 * The native collector; see {@code src/jvm/map.rs}. Each call may rethrow what a callback threw.
 */
final class MapSession extends Session implements Batch.Heap {
  private final MapSpec spec;
  private final MapHost host;
  private final JavaOrder order;
  private final CombinerBridge combiner;
  private final JavaCodec codec;

  /** Valid after {@link #finish}. */
  String orderRoute;

  MapSession(MapOutputCollector.Context context, MapPlan plan, MapSpec spec, MapHost host)
      throws IOException, ClassNotFoundException {
    super("SpillThread");
    this.spec = spec;
    this.host = host;
    order = plan.order.builtIn == null ? new JavaOrder(plan.order.comparator) : null;
    combiner =
        plan.combiner.isCalledBack()
            ? new CombinerBridge(context, plan.types, plan.combiner.fold, spec.batchBytes)
            : null;
    codec = spec.codec.kind == CodecSpec.Kind.CALLBACK ? new JavaCodec(plan.codec.codec) : null;
  }

  /** See {@link CombinerBridge#foldObstacle}. */
  String foldObstacle() {
    return combiner == null ? null : combiner.foldObstacle();
  }

  void collect(Batch batch) throws IOException {
    try (Use use = new Use()) {
      collect(use.handle, batch);
    }
  }

  private static native void collect(long handle, Batch batch) throws IOException;

  @Override
  public void claim(long bytes) throws IOException {
    // Until the first batch, nothing is parked.
    if (isOpen()) {
      try (Use use = new Use()) {
        lendHeap(use.handle, bytes);
      }
    }
  }

  private static native void lendHeap(long handle, long bytes) throws IOException;

  void drain() throws IOException {
    try (Use use = new Use()) {
      drain(use.handle);
    }
  }

  private static native void drain(long handle) throws IOException;

  /** Returns the length of the output. */
  long finish() throws IOException {
    try (Use use = new Use()) {
      long length = finish(use.handle);
      orderRoute = route(use.handle);
      return length;
    }
  }

  private static native long finish(long handle) throws IOException;

  private static native String route(long handle);

  @Override
  protected long create() throws IOException {
    return open(Spec.toJson(spec), host, order, combiner, codec);
  }

  private static native long open(
      String spec, MapHost host, JavaOrder order, CombinerBridge combiner, JavaCodec codec)
      throws IOException;

  /** The spec as Rust understands it. */
  static native String echo(String spec) throws IOException;

  @Override
  protected native void work(long handle);

  @Override
  protected native void stop(long handle);

  @Override
  protected native void free(long handle);

  @Override
  protected void threadEnded() {
    host.progressIsDue = true;
  }

  @Override
  protected void freed() {
    if (codec != null) {
      codec.close();
    }
  }
}
