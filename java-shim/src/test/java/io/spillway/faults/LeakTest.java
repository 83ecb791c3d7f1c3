package io.spillway.faults;

import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.ChildJvm;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.ThisProcess;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;

/** Uber mode and the local runner put many tasks in one JVM. */
class LeakTest {
  private static final int WARM_UP_TASKS = 100;
  private static final int TASKS = 1000;

  @Test
  void aThousandTasksLeakNoThreadDescriptorOrMemory() throws Exception {
    new ChildJvm().fullHeap(64).run(LeakTest::runManyTasks);
  }

  private static void runManyTasks() throws Exception {
    List<JobConf> jobs = jobs();
    runTasks(jobs, WARM_UP_TASKS);
    Set<Thread> threads = ThisProcess.threads();
    int descriptors = ThisProcess.openFiles().size();
    long resident = ThisProcess.residentMegabytes();
    long virtual = ThisProcess.virtualMegabytes();
    runTasks(jobs, TASKS - WARM_UP_TASKS);
    assertThat(ThisProcess.threads()).isSubsetOf(threads);
    assertThat(ThisProcess.openFiles()).hasSizeLessThan(descriptors + 10);
    assertThat(ThisProcess.residentMegabytes() - resident).as("resident growth, MB").isLessThan(16);
    assertThat(ThisProcess.virtualMegabytes() - virtual).as("virtual growth, MB").isLessThan(150);
  }

  private static List<JobConf> jobs() {
    JobConf compressed = blobJob(2);
    compressed.setMapOutputCompressorClass(Lz4Codec.class);
    JobConf javaOrder = blobJob(2);
    ScriptedComparator.install(javaOrder, Comparator.comparingInt(LongWritable::hashCode));
    JobConf failing = blobJob(2);
    ScriptedComparator.install(
        failing, Comparator.comparingInt((LongWritable key) -> Math.toIntExact(key.get())));
    return Arrays.asList(blobJob(2), compressed, javaOrder, failing);
  }

  /** Each job both succeeds and is abandoned, with and without a spill; the last job fails. */
  private static void runTasks(List<JobConf> jobs, int count) throws Exception {
    BytesWritable value = new BytesWritable(new byte[10_000]);
    for (int task = 0; task < count; task++) {
      JobConf conf = jobs.get(task % jobs.size());
      int size = task % 5 == 0 ? 120 : 30;
      Records records =
          out ->
              numbered(size, 2, random -> new LongWritable(random.nextLong()))
                  .emit((key, serial, p) -> out.collect(key, value, p));
      try (MapRun run = MapRun.spillway(conf)) {
        if (task % jobs.size() == jobs.size() - 1) {
          assertThatThrownBy(() -> run.finish(records)).hasStackTraceContaining("overflow");
        } else if (task % 3 == 0) {
          run.finish(records);
        } else {
          records.emit(run);
        }
      }
    }
  }
}
