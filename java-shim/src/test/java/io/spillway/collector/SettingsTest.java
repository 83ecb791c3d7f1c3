package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class SettingsTest {
  private static final String SPILL_LIMIT = "mapreduce.task.spill.files.count.limit";

  private final JobConf conf = wordJob(2);

  @ParameterizedTest
  @CsvSource({
    "spillway.mode, ' Strict\n'",
    "spillway.mode, AUTO",
    "spillway.combiner, '\tJAVA '",
    "spillway.verify, ' False '",
    "spillway.verify, TRUE",
    "mapreduce.task.io.sort.mb, ' 2 '",
    "mapreduce.task.io.sort.mb, 0x2",
    "mapreduce.task.io.sort.factor, 1",
    "mapreduce.task.io.sort.factor, 2",
    "mapreduce.map.sort.spill.percent, 1.0",
    "mapreduce.map.sort.spill.percent, ' 0.1'",
    "mapreduce.task.index.cache.limit.bytes, 0",
    "mapreduce.map.output.compress, ' FALSE '",
    "map.sort.class, org.apache.hadoop.util.HeapSort"
  })
  void aValidSettingRunsNatively(String name, String value) throws Exception {
    conf.set(name, value);
    assertThat(assertAsModel(conf, words(40_000, 2)).log.containing("WARN")).isEmpty();
  }

  @Test
  void aDeprecatedNameOfHadoopsIsHonoured() throws Exception {
    conf.set("io.sort.mb", "32");
    assertThat(assertAsModel(conf, words(SPILLING, 2)).spillsBeforeFlush).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "spillway.mode, fast, auto strict off",
    "spillway.combiner, native, auto java",
    "spillway.verify, yes, true false"
  })
  void aBadValueOfOursListsTheChoices(String name, String value, String choices) {
    conf.set(Confs.MODE, "auto");
    conf.set(name, value);
    assertThatThrownBy(() -> MapRun.spillway(conf))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(name, value)
        .hasMessageContainingAll(choices.split(" "));
  }

  @Test
  void anUnknownNameOfOursGetsAWarning() throws Exception {
    conf.set("spillway.mdoe", "off");
    assertThat(assertAsModel(conf, words(10, 2)).log.containing("spillway.mdoe"))
        .singleElement()
        .asString()
        .startsWith("WARN");
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.map.sort.spill.percent, 0",
    "mapreduce.map.sort.spill.percent, 1.5",
    "mapreduce.map.sort.spill.percent, most",
    "mapreduce.task.io.sort.mb, -1",
    "mapreduce.task.io.sort.mb, 0",
    "mapreduce.task.io.sort.mb, 100m",
    SPILL_LIMIT + ", -2"
  })
  void aBadValueOfHadoopsIsNamed(String name, String value) {
    conf.set(name, value);
    assertThatThrownBy(() -> MapRun.spillway(conf))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(name);
  }

  @Test
  void aMissingCodecIsNamed() {
    conf.setCompressMapOutput(true);
    conf.set(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, "com.example.MissingCodec");
    assertThatThrownBy(() -> MapRun.spillway(conf))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("com.example.MissingCodec");
  }

  @Test
  void aValueClassWithoutASerializerIsNamed() {
    conf.setMapOutputValueClass(StringBuilder.class);
    assertThatThrownBy(() -> MapRun.spillway(conf))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("java.lang.StringBuilder");
  }

  @Test
  void theSpillLimitFailsATaskPastIt() throws Exception {
    conf.setInt(SPILL_LIMIT, 2);
    try (MapRun run = MapRun.spillway(conf)) {
      assertThatThrownBy(() -> run.finish(words(300_000, 2)))
          .isInstanceOf(IOException.class)
          .hasStackTraceContaining(SPILL_LIMIT);
      run.collector.close();
      run.assertNothingLeft();
    }
  }

  /** Stock's mapper goes on filling the buffer during a spill, so it makes about six here. */
  @Test
  void theSpillLimitAllowsForAMapperThatOutrunsStocksSpills() throws Exception {
    conf.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, 0.05f);
    conf.setInt(SPILL_LIMIT, 25);
    assertAsModel(conf, words(SPILLING, 2));
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 27000", "2, 45000"})
  void theSpillLimitPassesATaskThatStockPasses(int limit, int count) throws Exception {
    conf.setInt(SPILL_LIMIT, limit);
    assertAsStock(conf, words(count, 2));
  }
}
