package io.spillway.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerSizeTest {
  private static final String MINIMUM = "yarn.scheduler.minimum-allocation-mb";

  @TempDir Path siteFolder;

  @ParameterizedTest(name = "the job says {0} and the node {1}={2}")
  @CsvSource({
    "1024, " + MINIMUM + ", 512, 1536, 3225",
    "512, " + MINIMUM + ", 1024, 1536, 3225",
    "4096, yarn.nodemanager.vmem-pmem-ratio, 1.5, 4096, 6144",
    "1024, yarn.nodemanager.vmem-check-enabled, false, 2048, 4300",
  })
  void whereTheJobAndTheNodeDisagreeTheLowerLimitsCount(
      int jobsMinimum, String name, String value, long resident, long virtual) throws Exception {
    JobConf job = new JobConf();
    job.setInt(MRJobConfig.REDUCE_MEMORY_MB, 1536);
    job.setInt(MINIMUM, jobsMinimum);
    String property = "<property><name>" + name + "</name><value>" + value + "</value></property>";
    Files.write(
        siteFolder.resolve("yarn-site.xml"),
        ("<configuration>" + property + "</configuration>").getBytes(UTF_8));

    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (URLClassLoader node = new URLClassLoader(new URL[] {siteFolder.toUri().toURL()}, null)) {
      thread.setContextClassLoader(node);
      Container container = Container.ofTask(job, TaskType.REDUCE);
      assertThat(container.resident >> 20).isEqualTo(resident);
      assertThat(container.virtualSize >> 20).isEqualTo(virtual);
    } finally {
      thread.setContextClassLoader(usual);
    }
  }
}
