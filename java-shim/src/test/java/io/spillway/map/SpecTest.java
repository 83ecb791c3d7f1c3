package io.spillway.map;

import static io.spillway.testing.Samples.wordJob;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.bridge.NativeLibrary;
import io.spillway.bridge.Spec;
import io.spillway.fold.Fold;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.KeyKind;
import io.spillway.testing.Specs;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever Java writes, Rust reads into its own types and writes back unchanged. */
class SpecTest {
  private final JobConf conf = wordJob(3);

  @BeforeAll
  static void loadLibrary() throws IOException {
    NativeLibrary.load();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Snappy", "Lz4", "Default", "Gzip", "BZip2", "ZStandard", "Passthrough"})
  void everyCodec(String codec) throws Exception {
    conf.setCompressMapOutput(true);
    conf.set(
        MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, "org.apache.hadoop.io.compress." + codec + "Codec");
    conf.setLong(MRJobConfig.TASK_LOCAL_WRITE_LIMIT_BYTES, codec.length() - 5);
    assertRoundTrip(json());
  }

  @ParameterizedTest
  @EnumSource(KeyKind.class)
  void everyBuiltInOrder(KeyKind kind) throws Exception {
    assertRoundTrip(json(kind.job(IntWritable.class, 1)));
  }

  @Test
  void everyFold() throws Exception {
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, IntSumReducer.class, Reducer.class);
    String sum = Spec.toJson(new Fold(Fold.Op.SUM, Fold.Type.INT, 0));
    assertThat(json()).contains(sum);
    for (Fold.Op op : Fold.Op.values()) {
      for (Fold.Type type : Fold.Type.values()) {
        assertRoundTrip(json().replace(sum, Spec.toJson(new Fold(op, type, Long.MIN_VALUE))));
      }
    }
  }

  @Test
  void allThatIsOptional() throws Exception {
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, Reducer.class, Reducer.class);
    conf.setOutputKeyComparatorClass(KeyFieldBasedComparator.class);
    conf.set(KeyFieldBasedComparator.COMPARATOR_OPTIONS, "-k2.2,3.4nr -k1");
    conf.setInt("mapreduce.task.spill.files.count.limit", 7);
    Confs.encrypt(conf, 256);
    assertThat(json()).contains("columns", "maxSpills", "cipherKey", "virtualSize", "CALLBACK");
    assertRoundTrip(json());
  }

  @Test
  void aFieldThatOneSideLacksIsAnError() throws Exception {
    assertThatThrownBy(() ->
            MapSession.echo(json().replace("maxSpills", "x").replace("softLimit", "hardLimit")))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("hardLimit");
  }

  private String json() throws IOException {
    return json(conf);
  }

  private static String json(JobConf job) throws IOException {
    return Spec.toJson(
        new MapSpec(MapPlan.of(job, new Settings(job), TaskJvm.onYarn(job, TaskType.MAP))));
  }

  private static void assertRoundTrip(String json) throws IOException {
    assertThat(Specs.withoutNulls(MapSession.echo(json))).isEqualTo(Specs.withoutNulls(json));
  }
}
