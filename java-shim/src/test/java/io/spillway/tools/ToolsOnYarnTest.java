package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.cluster.Jars;
import io.spillway.cluster.YarnCluster;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.RunJar;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code hadoop jar spillway.jar} against a cluster on which the jar is not installed. */
@Tag("cluster")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class ToolsOnYarnTest {
  private static String succeed(String tool, String... arguments) throws Exception {
    String site = YarnCluster.shared().siteFile().toString();
    List<String> words =
        new ArrayList<>(Arrays.asList(Jars.spillway().toString(), tool, "-conf", site));
    words.addAll(Arrays.asList(arguments));
    Process process = YarnCluster.client(RunJar.class, words).start();
    String output = IOUtils.toString(process.getInputStream(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void compareRunsHadoopsWordCountAndLeavesNothingBehind() throws Exception {
    FileSystem hdfs = FileSystem.get(YarnCluster.shared().conf());
    Path input = new Path("/compare/input");
    try (OutputStream out = hdfs.create(input)) {
      out.write("to be or not to be\n".getBytes(UTF_8));
    }
    String examples = Jars.location(WordCount.class).toString();

    String output = succeed("compare", examples, "wordcount", input.toString(), "{out}");

    assertThat(output)
        .contains("Ran natively in 1 of 1 map tasks, combiner included", "on YARN")
        .containsPattern("Map time +[0-9.]+ s +[0-9.]+ s")
        .containsPattern("Map CPU +[0-9.]+ s +[0-9.]+ s")
        .contains("Ran natively in 1 of 1 reduce tasks. The key order was built in")
        .containsPattern("Reduce time +[0-9.]+ s +[0-9.]+ s")
        .containsPattern("Reduce CPU +[0-9.]+ s +[0-9.]+ s")
        .contains("The reducers' inputs are identical (1 reducer, 4 groups)")
        .containsPattern("MAP_OUTPUT_RECORDS +6 +6 +same")
        .contains("The outputs are identical (1 file");
    assertThat(hdfs.globStatus(new Path("spillway-compare-*"))).isEmpty();
  }

  @Test
  void checkReportsForTheNodesThatItReached() throws Exception {
    assertThat(succeed("check", "--cluster", "--tasks", "2"))
        .containsPattern("On \\S+:\\d+")
        .containsPattern("SnappyCodec +ok")
        .containsPattern("Encryption +ok")
        .contains("sent with the job")
        .containsPattern("works on (\\d) of the \\1 nodes reached; the cluster has 2");
  }
}
