package io.spillway.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** Where a map task runs. */
public final class TaskJvm {
  /** The maximum heap, in bytes. */
  public final long heap;

  /** The container's size in bytes, or zero if there is none. */
  public final long container;

  /** Whether the task runs inside the application master. */
  public final boolean uber;

  /** As Hadoop numbers them: from 0, and from the next thousand after a master's restart. */
  public final int attempt;

  public TaskJvm(long heap, long container, boolean uber, int attempt) {
    this.heap = heap;
    this.container = container;
    this.uber = uber;
    this.attempt = attempt;
  }

  /** This JVM, running an attempt of one of the job's map tasks. */
  public static TaskJvm current(JobConf job, int attempt) {
    boolean uber = job.getBoolean("mapreduce.task.uberized", false);
    boolean onYarn =
        System.getenv("CONTAINER_ID") != null
            && MRConfig.YARN_FRAMEWORK_NAME.equals(job.get(MRConfig.FRAMEWORK_NAME));
    long megabytes;
    if (uber) {
      megabytes = job.getInt(MRJobConfig.MR_AM_VMEM_MB, MRJobConfig.DEFAULT_MR_AM_VMEM_MB);
    } else if (onYarn) {
      megabytes = job.getMemoryRequired(TaskType.MAP);
    } else {
      megabytes = job.getInt(MRJobConfig.MAP_MEMORY_MB, 0);
    }
    long container = Math.max(0, megabytes << 20);
    long heap = container > 0 ? maxHeap() : Runtime.getRuntime().maxMemory();
    return new TaskJvm(heap, uber || onYarn || container > heap ? container : 0, uber, attempt);
  }

  /** The JVM that YARN would start for the first attempt of one of the job's map tasks. */
  public static TaskJvm onYarn(JobConf job) {
    long heap = JobConf.parseMaximumHeapSizeMB(job.getTaskJavaOpts(TaskType.MAP));
    return new TaskJvm(heap << 20, (long) job.getMemoryRequired(TaskType.MAP) << 20, false, 0);
  }

  /** {@code Runtime.maxMemory} leaves out a survivor space under some garbage collectors. */
  private static long maxHeap() {
    long usable = Runtime.getRuntime().maxMemory();
    // YARN always passes -Xmx. Asking the JVM takes longer than all the rest of a small task.
    try (InputStream in = new FileInputStream("/proc/self/cmdline")) {
      DataOutputBuffer line = new DataOutputBuffer();
      IOUtils.copyBytes(in, line, 8192);
      String options = new String(line.getData(), 0, line.getLength(), ISO_8859_1);
      // Hadoop's pattern would take milliseconds to get past a class path.
      int start = options.lastIndexOf("\0-Xmx") + 1;
      String option = options.substring(start, options.indexOf('\0', start));
      long heap = (long) JobConf.parseMaximumHeapSizeMB(option) << 20;
      if (heap > 0) {
        return Math.max(heap, usable);
      }
      HotSpotDiagnosticMXBean hotSpot =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return Long.parseLong(hotSpot.getVMOption("MaxHeapSize").getValue());
    } catch (IOException | RuntimeException | LinkageError e) {
      // Not Linux, or not HotSpot.
      return usable;
    }
  }
}
