package io.spillway.map;

import io.spillway.codec.CodecSpec;
import io.spillway.fold.Fold;
import io.spillway.order.OrderSpec;
import io.spillway.plan.Storage;
import java.io.IOException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.JobConf;

/** The twin of Rust's {@code MapSpec}, which describes the fields. */
final class MapSpec {
  private static final int SHUFFLE_MODE = 0640;

  /** A batch is large enough to hide a JNI call, and small enough to stay in the cache. */
  private static final int SMALLEST_BATCH = 16 << 10;

  private static final int LARGEST_BATCH = 64 << 10;

  /** So many batches fit {@code io.sort.mb}, which keeps each far smaller than a buffer. */
  private static final int BATCHES_PER_BUDGET = 512;

  final int partitions;
  final int batchBytes;
  final OrderSpec order;
  final Combining combiner;
  final CodecSpec codec;
  final Storage.SpillCompression spillCompression;
  final boolean diskIsLimited;
  final byte[] cipherKey;
  final int fileMode;
  final MemoryBudget.Sizes memory;
  final StockSettings stock;

  static final class Combining {
    enum Kind {
      NONE,
      FOLD,
      CALLBACK
    }

    final Kind kind;
    final Fold fold;
    final Fold prefold;

    Combining(CombinerChoice choice) {
      kind = choice.type == null ? Kind.NONE : choice.isCalledBack() ? Kind.CALLBACK : Kind.FOLD;
      fold = kind == Kind.FOLD ? choice.fold : null;
      prefold = kind == Kind.CALLBACK ? choice.fold : null;
    }
  }

  /** Must run on the task's thread, whose user holds the key. */
  MapSpec(MapPlan plan) throws IOException {
    JobConf job = plan.types.job;
    partitions = job.getNumReduceTasks();
    long share = plan.stock.buffer / BATCHES_PER_BUDGET;
    batchBytes = (int) Math.max(SMALLEST_BATCH, Math.min(share, LARGEST_BATCH));
    order = plan.order.spec;
    combiner = new Combining(plan.combiner);
    codec = plan.codec.spec;
    spillCompression = plan.storage.spillCompression;
    diskIsLimited = plan.storage.diskIsLimited;
    cipherKey = plan.storage.cipherKey();
    int mode = 0666 & ~FsPermission.getUMask(job).toShort();
    fileMode = (mode & SHUFFLE_MODE) == SHUFFLE_MODE ? mode : SHUFFLE_MODE;
    memory = plan.memory.sizes;
    stock = plan.stock;
  }
}
