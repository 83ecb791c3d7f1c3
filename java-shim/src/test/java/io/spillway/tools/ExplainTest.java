package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainTest {
  private static final String WORD_COUNT =
      "<configuration>"
          + property("mapreduce.job.map.output.collector.class", " io.spillway.NativeCollector\n")
          + property(
              "mapreduce.job.reduce.shuffle.consumer.plugin.class", "io.spillway.NativeShuffle")
          + property("mapreduce.job.output.key.class", "org.apache.hadoop.io.Text")
          + property("mapreduce.job.output.value.class", "org.apache.hadoop.io.IntWritable")
          + property(
              "mapreduce.job.combine.class", "org.apache.hadoop.examples.WordCount$IntSumReducer")
          + "</configuration>";

  @TempDir Path folder;

  private static String property(String name, String value) {
    return "<property><name>" + name + "</name><value>" + value + "</value></property>";
  }

  private ToolRun explainWordCount(String... settings) throws IOException {
    Path job = Files.write(folder.resolve("job 1:%20.xml"), WORD_COUNT.getBytes(UTF_8));
    Stream<String> options = Stream.of(settings).map(setting -> "-D" + setting);
    return new ToolRun(
        Stream.concat(Stream.concat(Stream.of("explain"), options), Stream.of(job)).toArray());
  }

  @Test
  void givesThePlanOfAJobFile() throws IOException {
    ToolRun run = explainWordCount();

    assertThat(run.status).isZero();
    assertThat(run.out)
        .startsWith("The map tasks will run natively.")
        .contains("native for org.apache.hadoop.io.Text", "IntSumReducer runs natively")
        .contains("1024 MB, with a heap of 820 MB", "The reduce tasks will run natively.")
        .containsPattern("up to 62 MB of native memory.*up to \\d+ MB of the heap")
        .contains("the heap is left to the reducer")
        .doesNotContain("Note:", "-Xmx");
  }

  @Test
  void pointsOutThatASideIsNotSelected() throws IOException {
    assertThat(new ToolRun("explain").out)
        .startsWith("Spillway is not selected")
        .contains("map tasks would run natively", "reduce tasks would run natively")
        .contains("not selected for reduce tasks", "No key class is set");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mapred.combiner.class=org.apache.hadoop.mapred.lib.IdentityReducer | 0 | mapred.combiner.class overrides",
        "mapreduce.task.io.sort.mb=4096 | 0 | would not start on stock",
        "io.sort.mb=820 | 0 | would not start on stock",
        "mapreduce.task.io.sort.mb=700 | 0 | might not start on stock",
        "mapreduce.task.io.sort.mb=0 | 1 | would not start: Invalid \"mapreduce.task.io.sort.mb\"",
        "mapreduce.task.io.sort.factor=1 | 0 | merges never end",
        "mapreduce.job.reduces=0 | 0 | map-only",
        "mapreduce.map.output.compress=true | 0 | DefaultCodec runs natively",
        "mapreduce.job.ubertask.enable=true | 0 | (uber mode), a map task takes up to 104 MB of native memory",
        "hive.execution.engine=tez | 0 | no effect on Tez",
        "spillway.combiner=JAVA | 0 | is called back",
        "spillway.mode=off | 0 | will use the stock collector: spillway.mode is off",
        "spillway.mode=off | 0 | will use the stock shuffle: spillway.mode is off",
        "mapreduce.map.java.opts=-Xmx1000m | 0 | 2048 MB, with a heap of 1000 MB",
        "mapreduce.reduce.memory.mb=4096 | 0 | 4096 MB, with a heap of 3277 MB",
        "mapreduce.job.map.output.collector.class=io.spillway.NativeColector | 1 | map tasks would not start",
        "mapreduce.job.map.output.collector.class=io.spillway.NativeCollector,Typo | 1 | no such class",
        "mapreduce.job.map.output.collector.class=io.spillway.NativeShuffle | 1 | names no MapOutputCollector",
        "mapreduce.job.reduce.shuffle.consumer.plugin.class=io.spillway.Shuffle | 1 | reduce tasks would not start",
        "spillway.mode=fast | 1 | auto, strict, off",
        "spillway.mdoe=off | 0 | has no setting",
        "mapreduce.job.combine.class=com.example.Mine | 2 | -libjars: ClassNotFoundException: Class com.example.Mine",
      })
  void saysWhatASettingMeans(String setting, int status, String words) throws IOException {
    ToolRun run = explainWordCount(setting);

    assertThat(run.out + run.err).contains(words).doesNotContain("\tat ");
    assertThat(run.status).isEqualTo(status);
  }

  @Test
  void anObstacleMeansStockOrInStrictModeFailure() throws IOException {
    String[] settings = {"mapreduce.job.reduces=300000", "a=b"};
    assertThat(explainWordCount(settings).out).contains("will use the stock collector");

    settings[1] = "spillway.mode=strict";
    ToolRun strict = explainWordCount(settings);
    assertThat(strict.out).contains("map tasks will fail");
    assertThat(strict.status).isEqualTo(1);
  }

  @Test
  void asksForNoChangeToAStreamingCombiner() throws IOException {
    assertThat(
            explainWordCount("mapred.combiner.class=org.apache.hadoop.streaming.PipeCombiner").out)
        .contains("PipeCombiner is called back")
        .doesNotContain("For more speed", "PipeMapRed");
  }

  @Test
  void saysThatAnAvroKeysOrderComesFromItsSchema() throws IOException {
    Job job = Job.getInstance();
    AvroJob.setMapOutputKeySchema(
        job, SchemaBuilder.record("Key").fields().requiredString("name").endRecord());
    Path file = folder.resolve("avro.xml");
    try (OutputStream out = Files.newOutputStream(file)) {
      job.getConfiguration().writeXml(out);
    }

    assertThat(new ToolRun("explain", file).out)
        .containsPattern("guessed natively from .*schema and checked by \\S+AvroKeyComparator")
        .doesNotContain("For more speed");
  }
}
