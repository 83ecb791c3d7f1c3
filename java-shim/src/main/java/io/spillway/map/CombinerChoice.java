package io.spillway.map;

import io.spillway.fold.Fold;
import io.spillway.fold.FoldProver;
import io.spillway.fold.Verdict;
import io.spillway.plan.Choice;
import io.spillway.plan.OrderChoice;
import io.spillway.plan.Settings;
import io.spillway.record.JobCombiner;
import io.spillway.record.RecordTypes;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Whether the job's combiner runs as a native fold or is called back. */
public final class CombinerChoice extends Choice {
  private static final String STREAMING = "org.apache.hadoop.streaming.";
  private static final String WHAT_RUNS_NATIVELY =
      "a plain sum, minimum, maximum or keep-one of Hadoop's own Writables runs natively";

  /** Null if the job has no combiner. */
  public final Class<?> type;

  /** What Rust does to the values of identical keys; null if nothing. */
  public final Fold fold;

  /** Whether two keys are in one group exactly when their bytes are identical. */
  private final boolean groupsByBytes;

  CombinerChoice(RecordTypes types, OrderChoice order, Settings settings) {
    JobConf job = types.job;
    type = JobCombiner.type(job);
    groupsByBytes =
        order.builtIn != null && job.get(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS) == null;
    if (type == null) {
      fold = null;
      description = "none";
    } else if (settings.javaCombiner) {
      fold = null;
      description = calledBack("spillway.combiner is java");
      advice = "under spillway.combiner=auto, " + WHAT_RUNS_NATIVELY;
    } else if (!types.isPlainWritable(types.valueClass)) {
      fold = null;
      description = calledBack("the value is not serialized as a plain Writable");
    } else if (type.getName().startsWith(STREAMING)) {
      fold = null;
      description = calledBack("it runs a Streaming command");
    } else {
      Verdict verdict =
          FoldProver.prove(type, !JobCombiner.usesOldApi(job), types.keyClass, types.valueClass);
      fold = verdict.fold;
      if (fold != null) {
        description = type.getName() + " runs natively: " + verdict.reason;
        description += groupsByBytes ? "" : ", and is then called back for each distinct key";
      } else if (isFrameworks(type)) {
        description = calledBack("it is no plain fold");
      } else {
        description = calledBack(verdict.reason);
        advice = WHAT_RUNS_NATIVELY;
      }
    }
  }

  private String calledBack(String reason) {
    return type.getName() + " is called back: " + reason;
  }

  /** A fold is too, unless Rust knows its groups. It then gets values that Rust has folded. */
  public boolean isCalledBack() {
    return type != null && (fold == null || !groupsByBytes);
  }
}
