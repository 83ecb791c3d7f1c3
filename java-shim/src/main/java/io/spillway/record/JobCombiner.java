package io.spillway.record;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Finds a job's combiner as {@code CombinerRunner.create} does: the old API's setting wins. */
public final class JobCombiner {
  public static final String OLD_API_SETTING = "mapred.combiner.class";

  private JobCombiner() {}

  /** Loads no class. */
  public static boolean isSet(Configuration job) {
    return usesOldApi(job) || job.get(MRJobConfig.COMBINE_CLASS_ATTR) != null;
  }

  public static boolean usesOldApi(Configuration job) {
    return job.get(OLD_API_SETTING) != null;
  }

  /** Null if there is none. */
  public static Class<?> type(JobConf job) {
    return usesOldApi(job)
        ? job.getCombinerClass()
        : job.getClass(MRJobConfig.COMBINE_CLASS_ATTR, null);
  }
}
