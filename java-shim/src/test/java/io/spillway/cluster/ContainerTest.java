package io.spillway.cluster;

import static java.util.Comparator.naturalOrder;
import static org.apache.hadoop.mapreduce.MRJobConfig.MAP_JAVA_OPTS;
import static org.apache.hadoop.mapreduce.MRJobConfig.MAP_MEMORY_MB;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.cluster.CrowdedJob.Crowding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tasks that only just fit their containers under stock, on a cluster that kills the rest. */
@Tag("cluster")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class ContainerTest {
  /** Stock's JVM still grows by some of this after the mapper has measured it. */
  private static final int SPARE_MEGABYTES = 40;

  @TempDir Path scratch;

  enum Case {
    DIRECT_BUFFERS_BEFORE_THE_FIRST_RECORD(
        Crowding.DIRECT_BUFFERS_FIRST, full(820), MAP_MEMORY_MB, 1024),
    DIRECT_BUFFERS_AS_THE_MAPPER_ENDS(Crowding.DIRECT_BUFFERS_LAST, full(820), MAP_MEMORY_MB, 1024),
    SIZE_GIVEN_AS_A_RESOURCE(
        Crowding.DIRECT_BUFFERS_FIRST, full(1850), "mapreduce.map.resource.memory-mb", 2048),
    ORPHANED_HELPER(Crowding.ORPHAN, full(640), MAP_MEMORY_MB, 1024),
    VIRTUAL_SIZE(Crowding.ADDRESS_SPACE, "-Xmx340m", MAP_MEMORY_MB, 1024),
    /** Hadoop asks for 375 MB, and the scheduler rounds that up. */
    ONLY_THE_HEAP_IS_SET(Crowding.NONE, "-Xmx300m", null, 512),
    HEAP_NEARLY_AS_LARGE_AS_THE_CONTAINER(Crowding.NONE, "-Xmx1000m", MAP_MEMORY_MB, 1024);

    final Crowding crowding;
    final String heap;
    final String sizeSetting;
    final int megabytes;

    Case(Crowding crowding, String heap, String sizeSetting, int megabytes) {
      this.crowding = crowding;
      this.heap = heap;
      this.sizeSetting = sizeSetting;
      this.megabytes = megabytes;
    }

    private static String full(int megabytes) {
      return "-Xmx" + megabytes + "m -Xms" + megabytes + "m -XX:+AlwaysPreTouch";
    }
  }

  @Test
  void clusterKillsTasksForResidentSizeOrphansAndVirtualSize() throws Exception {
    WordRun run = crowded(Case.ONLY_THE_HEAP_IS_SET);
    useStock(run);
    run.conf.set(MAP_JAVA_OPTS, Case.full(300));
    run.conf.setInt(CrowdedJob.SPARE, -20);
    run.conf.setInt(MRJobConfig.MAP_FAILURES_MAX_PERCENT, 100);
    run.job.setNumReduceTasks(0);
    // Maps are numbered from the longest input down.
    run.addMaps("DIRECT_BUFFERS_FIRST", "ADDRESS_SPACE", "ORPHAN");

    run.job.waitForCompletion(false);

    List<String> causes = new ArrayList<>();
    for (int map = 0; map < 3; map++) {
      TaskAttemptID attempt =
          new TaskAttemptID(new TaskID(run.job.getJobID(), TaskType.MAP, map), 0);
      causes.add(String.join(" ", run.job.getTaskDiagnostics(attempt)));
    }
    assertThat(causes.get(0)).contains("beyond the 'PHYSICAL' memory limit");
    assertThat(causes.get(1)).contains("beyond the 'VIRTUAL' memory limit");
    assertThat(causes.get(2)).contains("beyond the 'PHYSICAL' memory limit", "dd if=/dev/zero");
  }

  @ParameterizedTest
  @EnumSource(names = {"VIRTUAL_SIZE", "ONLY_THE_HEAP_IS_SET"})
  void spillwayRunsNativelyInsideTheContainer(Case tight) throws Exception {
    WordRun run = crowded(tight);
    run.addMaps(tight.crowding.name());

    run.assertRightCounts(naturalOrder());

    assertThat(run.spillwayCounter("NATIVE_TASKS")).isEqualTo(1);
  }

  @Tag("large")
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"VIRTUAL_SIZE", "ONLY_THE_HEAP_IS_SET"})
  void spillwayRunsNativelyInsideTheLargerContainers(Case tight) throws Exception {
    spillwayRunsNativelyInsideTheContainer(tight);
  }

  @Tag("large")
  @ParameterizedTest
  @EnumSource
  void stockPassesEachCase(Case tight) throws Exception {
    WordRun run = crowded(tight);
    useStock(run);
    run.addMaps(tight.crowding.name());

    run.assertRightCounts(naturalOrder());

    assertThat(run.logLines("Spillway")).isEmpty();
  }

  private WordRun crowded(Case tight) throws Exception {
    WordRun run = new WordRun(scratch, BZip2Codec.class);
    YarnCluster.install(run.conf);
    run.job.setMapperClass(CrowdedJob.Crowder.class);
    run.job.setReducerClass(CrowdedJob.WithoutFiller.class);
    if (tight.crowding == Crowding.DIRECT_BUFFERS_LAST) {
      // Until flush gives pages back, the task is over its limit, and may happen to be measured.
      // One that keeps them through a slow codec's merge is killed in every attempt.
      run.job.setMaxMapAttempts(5);
    } else {
      run.conf.setBoolean(MRJobConfig.MAP_OUTPUT_COMPRESS, false);
    }
    run.conf.setInt(MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB);
    run.conf.set(MAP_JAVA_OPTS, tight.heap);
    run.conf.set(MRJobConfig.REDUCE_JAVA_OPTS, tight.heap);
    if (tight.sizeSetting != null) {
      run.conf.setInt(tight.sizeSetting.replace(".map.", ".reduce."), tight.megabytes);
      run.conf.setInt(tight.sizeSetting, tight.megabytes);
    }
    run.conf.setInt(CrowdedJob.CONTAINER, tight.megabytes);
    run.conf.setInt(CrowdedJob.SPARE, SPARE_MEGABYTES);
    return run;
  }

  private static void useStock(WordRun run) {
    run.conf.unset(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR);
    run.conf.unset(MRConfig.SHUFFLE_CONSUMER_PLUGIN);
  }
}
