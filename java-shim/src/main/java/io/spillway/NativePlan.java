package io.spillway;

import io.spillway.fold.Fold;
import io.spillway.plan.Plan;
import java.io.IOException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.UserGroupInformation;

/** A plan as plain numbers. {@code src/jvm/plan.rs} reads these fields by name. */
@SuppressWarnings("EnumOrdinal")
final class NativePlan {
  private static final int SHUFFLE_MODE = 0640;

  final long partitions;
  final long budget;
  final long container;
  final long batchBytes;
  final long orderIsKnown;
  final long callsCombiner;
  final long foldOp;
  final long foldType;
  final long foldStart;
  final long codec;
  final long codecLevel;
  final long codecBuffer;
  final byte[] cipherKey;
  final long fileMode;
  final long stockBuffer;
  final long stockSoftLimit;
  final long minSpillsForCombine;
  final long maxSpills;

  /** Unless the order is known, this is filled in from the first batch. */
  int[] order;

  /** Must run on the task's thread, whose user holds the key. */
  NativePlan(Plan plan, JobConf job) throws IOException {
    partitions = job.getNumReduceTasks();
    budget = plan.memory.budget;
    container = plan.memory.container;
    // Large enough to hide a JNI call, small enough to stay in the cache.
    batchBytes = Math.max(16 << 10, Math.min(budget / 512, 64 << 10));
    orderIsKnown = plan.order.builtIn == null ? 0 : 1;
    order = plan.order.builtIn == null ? null : plan.order.builtIn.encode();

    Fold fold = plan.combiner.fold;
    callsCombiner = plan.combiner.isCalledBack() ? 1 : 0;
    foldOp = fold == null ? -1 : fold.op.ordinal();
    foldType = fold == null ? -1 : fold.type.ordinal();
    foldStart = fold == null ? 0 : fold.start;

    codec = plan.codec.kind.ordinal();
    codecLevel = plan.codec.level;
    codecBuffer = plan.codec.buffer;
    cipherKey = plan.encrypted ? spillKey() : new byte[0];

    int mode = 0666 & ~FsPermission.getUMask(job).toShort();
    fileMode = (mode & SHUFFLE_MODE) == SHUFFLE_MODE ? mode : SHUFFLE_MODE;
    stockBuffer = plan.stock.buffer;
    stockSoftLimit = plan.stock.softLimit;
    minSpillsForCombine = plan.stock.minSpillsForCombine;
    maxSpills = plan.stock.maxSpills;
  }

  private static byte[] spillKey() throws IOException {
    byte[] key =
        TokenCache.getEncryptedSpillKey(UserGroupInformation.getCurrentUser().getCredentials());
    if (key == null || (key.length != 16 && key.length != 24 && key.length != 32)) {
      throw new IOException("the task's credentials hold no AES key for intermediate data");
    }
    return key;
  }
}
