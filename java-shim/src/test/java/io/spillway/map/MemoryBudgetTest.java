package io.spillway.map;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryBudgetTest {
  /** Sizes are in megabytes. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "mapreduce.map.memory.mb=1024, 1024, 62, 76",
    "mapreduce.map.memory.mb=1024 mapreduce.map.java.opts=-Xmx1000m, 1024, 12, 100",
    "mapreduce.map.memory.mb=1024 mapreduce.map.java.opts=-Xmx720m, 1024, 104, 0",
    "mapreduce.map.memory.mb=1024 mapreduce.task.io.sort.mb=300, 1024, 62, 300",
    "mapreduce.map.memory.mb=1024 mapreduce.task.io.sort.mb=900, 1024, 62, 0",
    "mapreduce.map.java.opts=-Xmx300m, 1024, 104, 0",
    "mapreduce.map.java.opts=-Xmx300m yarn.scheduler.minimum-allocation-mb=128, 384, 12, 100",
    "mapreduce.map.memory.mb=1500, 2048, 104, 0",
    "mapreduce.map.memory.mb=4096 mapreduce.map.java.opts=-Xmx1850m mapreduce.map.resource.memory-mb=2048, 2048, 14, 100",
    "mapreduce.map.memory.mb=1024 mapreduce.map.resource.memory=3Gi, 3072, 104, 0",
  })
  void theHeapMakesUpWhatTheGrantedContainerLacks(
      String settings, long container, long mostNative, long heap) throws Exception {
    JobConf job = new JobConf();
    for (String setting : settings.split(" ", -1)) {
      job.set(
          setting.substring(0, setting.indexOf('=')), setting.substring(setting.indexOf('=') + 1));
    }
    MapPlan plan = MapPlan.of(job, new Settings(job), TaskJvm.onYarn(job, TaskType.MAP));
    MemoryBudget.Sizes sizes = plan.memory.sizes;
    assertThat(plan.obstacle).isNull();
    assertThat(
            new long[] {sizes.container.resident >> 20, sizes.mostNative >> 20, sizes.heap >> 20})
        .containsExactly(container, mostNative, heap);
  }
}
