package io.spillway.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.reduce.ReduceTaskFixture;
import io.spillway.testing.Confs;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Hadoop's own tests, unchanged, from its published test jar. Each class runs in a JVM whose {@code
 * mapred-site.xml} selects both sides of Spillway in strict mode, and its logs must show that
 * Spillway ran.
 */
@Tag("hadoop")
class HadoopSuiteTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "mapreduce.TestMapCollection",
        "mapreduce.TestNewCombinerGrouping",
        "mapreduce.TestLocalRunner",
        "mapreduce.TestValueIterReset",
        "mapreduce.lib.aggregate.TestMapReduceAggregates",
        "mapreduce.lib.map.TestMultithreadedMapper",
        "mapreduce.lib.partition.TestMRKeyFieldBasedComparator",
        "mapred.TestCollect",
        "mapred.TestComparators",
        "mapred.TestJavaSerialization",
        "mapred.TestMapOutputType",
        "mapred.TestMapRed",
        "mapred.TestOldCombinerGrouping",
        "mapred.lib.TestKeyFieldBasedComparator",
        "mapred.lib.TestMultithreadedMapRunner",
        "mapred.lib.aggregate.TestAggregates"
      })
  void passesOnTheLocalRunner(String test) throws Exception {
    assertPassesOnSpillway(test, 4, new Configuration(false));
  }

  @Tag("large")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "mapreduce.v2.TestMRAppWithCombiner",
        "mapreduce.v2.TestUberAM",
        "mapred.TestReduceFetchFromPartialMem",
        "mapreduce.TestLargeSort"
      })
  void passesOnAMiniCluster(String test) throws Exception {
    assertPassesOnSpillway(test, 30, new Configuration(false));
  }

  /** These assert that a reducer writes its input to disk through Hadoop's own streams. */
  @Tag("large")
  @ParameterizedTest
  @ValueSource(strings = {"mapred.TestReduceFetch", "mapreduce.TestMRIntermediateDataEncryption"})
  void passesWithTheMapSideAlone(String test) throws Exception {
    Configuration site = new Configuration(false);
    site.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, ReduceTaskFixture.STOCK);
    assertPassesOnSpillway(test, 30, site);
  }

  private static void assertPassesOnSpillway(String test, int minutes, Configuration site)
      throws Exception {
    Path folder = Paths.get("target/hadoop-tests", test).toAbsolutePath();
    FileUtil.fullyDelete(folder.toFile());
    Path settings = Files.createDirectories(folder.resolve("conf"));
    String agent = LoopbackAgent.flag(folder);
    writeSettings(site, settings, agent);
    List<String> classPath = new ArrayList<>();
    classPath.add(settings.toString());
    classPath.add(Jars.spillway().toString());
    classPath.addAll(Jars.onClassPath());
    Path output = folder.resolve("stdout");
    Process junit =
        Jvm.command(
                "-Xmx2g -ea -Xcheck:jni",
                agent,
                "-Dtest.build.data=" + folder.resolve("data"),
                "-Dtest.build.dir=" + folder.resolve("data"),
                "-Dhadoop.log.dir=" + folder.resolve("logs"),
                "-cp",
                String.join(File.pathSeparator, classPath),
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
                "--fail-if-no-tests",
                "--select-class",
                "org.apache.hadoop." + test)
            .directory(folder.toFile())
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(junit.waitFor(minutes, TimeUnit.MINUTES))
          .as("ended in time; see %s", output)
          .isTrue();
    } finally {
      junit.destroyForcibly();
    }

    assertThat(junit.exitValue()).as("JUnit's exit status; see %s", output).isZero();
    assertThat(logLines(folder, "Spillway plan:")).as("tasks that ran on Spillway").isNotEmpty();
    assertThat(logLines(folder, "Map output collector class ="))
        .allMatch(line -> line.endsWith(Confs.SPILLWAY));
    assertThat(logLines(folder, "Spillway is using the stock")).isEmpty();
    if (site.get(MRConfig.SHUFFLE_CONSUMER_PLUGIN).equals(ReduceTaskFixture.SPILLWAY)) {
      assertThat(logLines(folder, "Spillway reduce plan:"))
          .hasSameSizeAs(logLines(folder, "Using ShuffleConsumerPlugin:"));
    }
    assertThat(logLines(folder, "WARNING in native method")).isEmpty();
  }

  private static void writeSettings(Configuration site, Path folder, String agent)
      throws IOException {
    site.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, Confs.SPILLWAY);
    site.setIfUnset(MRConfig.SHUFFLE_CONSUMER_PLUGIN, ReduceTaskFixture.SPILLWAY);
    site.set(Confs.MODE, "strict");
    site.set("hadoop.tmp.dir", folder.resolveSibling("tmp").toString());
    site.set("mapreduce.jobtracker.staging.root.dir", "${hadoop.tmp.dir}/staging");
    site.set(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, Jvm.FLAGS + " " + agent);
    site.setInt("mapreduce.client.completion.pollinterval", 50);
    site.setInt("mapreduce.client.progressmonitor.pollinterval", 50);
    try (OutputStream out = Files.newOutputStream(folder.resolve("mapred-site.xml"))) {
      site.writeXml(out);
    }
  }

  /** Searches the test's own output and the logs of its containers. */
  private static List<String> logLines(Path folder, String text) throws IOException {
    List<String> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path log :
          files.filter(f -> f.endsWith("stdout") || f.endsWith("syslog")).collect(toList())) {
        try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
          lines.filter(line -> line.contains(text)).forEach(found::add);
        }
      }
    }
    return found;
  }
}
