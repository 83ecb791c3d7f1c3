package io.spillway.map;

import io.spillway.fold.Fold;
import io.spillway.fold.FoldProver;
import io.spillway.fold.Verdict;
import io.spillway.plan.Choice;
import io.spillway.plan.OrderChoice;
import io.spillway.plan.Settings;
import io.spillway.record.RecordTypes;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Whether the job's combiner runs as a native fold or is called back. */
public final class CombinerChoice extends Choice {
  /** Null if the job has no combiner. */
  public final Class<?> type;

  /** Null unless it runs natively. */
  public final Fold fold;

  CombinerChoice(RecordTypes types, OrderChoice order, Settings settings) {
    JobConf job = types.job;
    // As in CombinerRunner.create, the old API's setting comes first.
    Class<?> oldApi = job.getCombinerClass();
    type = oldApi != null ? oldApi : job.getClass(MRJobConfig.COMBINE_CLASS_ATTR, null);
    if (type == null) {
      fold = null;
      description = "none";
      return;
    }
    String reason;
    Verdict verdict = null;
    if (settings.javaCombiner) {
      reason = "spillway.combiner is java";
    } else if (order.builtIn == null) {
      reason = "the key or its comparator is not a built-in one";
    } else if (job.get(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS) != null) {
      reason = "the job has a combiner grouping comparator";
    } else if (!types.isPlainWritable(types.valueClass)) {
      reason = "the value is not serialized as a plain Writable";
    } else {
      verdict = FoldProver.prove(type, oldApi == null, types.keyClass, types.valueClass);
      reason = verdict.reason;
    }
    fold = verdict == null ? null : verdict.fold;
    description =
        type.getName() + (fold == null ? " is called back: " : " runs natively: ") + reason;
    if (fold == null) {
      advice =
          "a plain sum, minimum, maximum or keep-one over built-in types runs natively"
              + " under spillway.combiner=auto";
    }
  }

  public boolean isCalledBack() {
    return type != null && fold == null;
  }
}
