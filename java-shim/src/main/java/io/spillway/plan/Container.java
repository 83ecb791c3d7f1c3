package io.spillway.plan;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The sizes, in bytes, at which a task's processes would be killed. Rust has a twin of it. */
public final class Container {
  private static final String FAIR_INCREMENT = "yarn.scheduler.increment-allocation-mb";
  private static final int DEFAULT_FAIR_INCREMENT = 1024;

  public final long resident;

  /** Null where it is not policed. */
  public final Long virtualSize;

  Container(long resident, Long virtualSize) {
    this.resident = resident;
    this.virtualSize = virtualSize;
  }

  static Container ofTask(JobConf job, TaskType type) {
    long asked = askedAsResource(job, resourcePrefix(type));
    return granted(job, asked > 0 ? asked : job.getMemoryRequired(type));
  }

  static Container ofMaster(JobConf job) {
    long asked = askedAsResource(job, MRJobConfig.MR_AM_RESOURCE_PREFIX);
    return granted(
        job,
        asked > 0
            ? asked
            : job.getInt(MRJobConfig.MR_AM_VMEM_MB, MRJobConfig.DEFAULT_MR_AM_VMEM_MB));
  }

  /** Away from YARN, a size that the job names is kept to if it is larger than the heap. */
  static Container named(JobConf job, TaskType type) {
    try {
      long asked = askedAsResource(job, resourcePrefix(type));
      String name = type == TaskType.MAP ? MRJobConfig.MAP_MEMORY_MB : MRJobConfig.REDUCE_MEMORY_MB;
      long megabytes = asked > 0 ? asked : job.getInt(name, 0);
      return megabytes > 0 ? new Container(megabytes << 20, null) : null;
    } catch (IllegalArgumentException e) {
      // The local runner never reads these settings, so they may hold anything.
      return null;
    }
  }

  private static String resourcePrefix(TaskType type) {
    return type == TaskType.MAP
        ? MRJobConfig.MAP_RESOURCE_TYPE_PREFIX
        : MRJobConfig.REDUCE_RESOURCE_TYPE_PREFIX;
  }

  /** In megabytes; zero if memory is not asked for in this way, which wins over the older one. */
  private static long askedAsResource(JobConf job, String prefix) {
    String value =
        job.get(
            prefix + MRJobConfig.RESOURCE_TYPE_NAME_MEMORY,
            job.get(prefix + MRJobConfig.RESOURCE_TYPE_ALTERNATIVE_NAME_MEMORY));
    if (value == null) {
      return 0;
    }
    String units = ResourceUtils.getUnits(value);
    long number = Long.parseLong(value.substring(0, value.length() - units.length()).trim());
    return units.isEmpty()
        ? number
        : UnitsConversionUtil.convert(units, ResourceInformation.MEMORY_MB.getUnits(), number);
  }

  /**
   * The job's copy of YARN's settings may be just the defaults of the machine that submitted it,
   * and this machine's file may be out of date. Where they disagree, the lower limits are the safe
   * ones.
   */
  private static Container granted(JobConf job, long asked) {
    Configuration site = new Configuration(false);
    site.addResource(YarnConfiguration.YARN_SITE_CONFIGURATION_FILE);
    Configuration node = new Configuration(job);
    for (Map.Entry<String, String> setting : site) {
      node.set(setting.getKey(), setting.getValue());
    }
    return rounded(job, asked).atMost(rounded(node, asked));
  }

  private Container atMost(Container other) {
    boolean otherIsTighter =
        virtualSize == null || (other.virtualSize != null && other.virtualSize < virtualSize);
    return new Container(
        Math.min(resident, other.resident), otherIsTighter ? other.virtualSize : virtualSize);
  }

  /** The scheduler rounds a request up. */
  private static Container rounded(Configuration yarn, long asked) {
    long least =
        yarn.getLong(
            YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB,
            YarnConfiguration.DEFAULT_RM_SCHEDULER_MINIMUM_ALLOCATION_MB);
    boolean fair = yarn.get(YarnConfiguration.RM_SCHEDULER, "").contains("FairScheduler");
    long step = Math.max(1, fair ? yarn.getLong(FAIR_INCREMENT, DEFAULT_FAIR_INCREMENT) : least);
    long bytes = ((Math.max(asked, least) + step - 1) / step * step) << 20;
    if (!yarn.getBoolean(
        YarnConfiguration.NM_VMEM_CHECK_ENABLED, YarnConfiguration.DEFAULT_NM_VMEM_CHECK_ENABLED)) {
      return new Container(bytes, null);
    }
    float ratio =
        yarn.getFloat(
            YarnConfiguration.NM_VMEM_PMEM_RATIO, YarnConfiguration.DEFAULT_NM_VMEM_PMEM_RATIO);
    return new Container(bytes, (long) (bytes * (double) ratio));
  }
}
