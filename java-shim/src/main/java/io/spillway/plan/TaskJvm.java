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
import org.apache.hadoop.mapreduce.TaskType;

/** Where a task runs. */
public final class TaskJvm {
  /** The native memory that a task takes however little room there is, in bytes. */
  public static final long LEAST_NATIVE = 12 << 20;

  /**
   * A task's JVM measures about 80 MB beside its heap and the tables below; the rest is a margin.
   */
  private static final long JVM_OVERHEAD_MB = 110;

  /** G1's tables measure 3.9% of a full heap, and the parallel collector's far less. */
  private static final long OVERHEAD_PERCENT_OF_HEAP = 4;

  private static final int ATTEMPTS_PER_MASTER = 1000;

  public final TaskType type;

  /** The maximum heap, in bytes. */
  public final long heap;

  /** Null if there is none. */
  public final Container container;

  /** Whether the task runs inside the application master. */
  public final boolean uber;

  /** As Hadoop numbers them: from 0, and from the next thousand after a master's restart. */
  public final int attempt;

  private TaskJvm(TaskType type, long heap, Container container, boolean uber, int attempt) {
    this.type = type;
    this.heap = heap;
    this.container = container;
    this.uber = uber;
    this.attempt = attempt;
  }

  /** This JVM, running an attempt of one of the job's tasks. */
  public static TaskJvm current(JobConf job, TaskType type, int attempt) {
    if (job.getBoolean("mapreduce.task.uberized", false)) {
      return new TaskJvm(type, maxHeap(), Container.ofMaster(job), true, attempt);
    }
    if (System.getenv("CONTAINER_ID") != null
        && MRConfig.YARN_FRAMEWORK_NAME.equals(job.get(MRConfig.FRAMEWORK_NAME))) {
      return new TaskJvm(type, maxHeap(), Container.ofTask(job, type), false, attempt);
    }
    Container named = Container.named(job, type);
    long heap = named != null ? maxHeap() : Runtime.getRuntime().maxMemory();
    return new TaskJvm(
        type, heap, named != null && named.resident > heap ? named : null, false, attempt);
  }

  /** The JVM that YARN would start for the first attempt of one of the job's tasks. */
  public static TaskJvm onYarn(JobConf job, TaskType type) {
    long heap = JobConf.parseMaximumHeapSizeMB(job.getTaskJavaOpts(type));
    return new TaskJvm(type, heap << 20, Container.ofTask(job, type), false, 0);
  }

  /** The application master's JVM, with a heap of so many bytes, running a task in uber mode. */
  public static TaskJvm inMaster(JobConf job, TaskType type, long heap) {
    return new TaskJvm(type, heap, Container.ofMaster(job), true, 0);
  }

  /** The bytes that the container leaves beside a full heap and the JVM. It may be negative. */
  public long nativeRoom() {
    return container == null ? Long.MAX_VALUE : container.resident - heap - (overheadMb() << 20);
  }

  /** Completes "... which is what". There must be a container. */
  public String describeRoom() {
    if (nativeRoom() < LEAST_NATIVE) {
      return "a task takes at the least, as here with a container of "
          + (container.resident >> 20)
          + " MB and a heap of "
          + (heap >> 20)
          + " MB";
    }
    return "a container of "
        + (container.resident >> 20)
        + " MB leaves beside a heap of "
        + (heap >> 20)
        + " MB and "
        + overheadMb()
        + " MB for the JVM";
  }

  private long overheadMb() {
    return JVM_OVERHEAD_MB + (heap >> 20) * OVERHEAD_PERCENT_OF_HEAP / 100;
  }

  /** A task's later attempts are left to stock, so that a crash of ours does not fail the job. */
  boolean followsFailures(JobConf job) {
    if (uber && attempt >= ATTEMPTS_PER_MASTER) {
      // A crash here would have taken the previous master with it.
      return true;
    }
    int most = type == TaskType.MAP ? job.getMaxMapAttempts() : job.getMaxReduceAttempts();
    return attempt % ATTEMPTS_PER_MASTER >= (most == 2 ? 1 : 2);
  }

  /** {@code Runtime.maxMemory} leaves out a survivor space under some garbage collectors. */
  public static long maxHeap() {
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
