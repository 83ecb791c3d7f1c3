package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.bridge.NativeLibrary;
import io.spillway.bridge.Spec;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.Samples;
import io.spillway.testing.Specs;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Test;

/** Whatever Java writes, Rust reads into its own types and writes back unchanged. */
class ReduceSpecTest {
  @Test
  void aSpecWithAllThatIsOptionalComesBack() throws Exception {
    JobConf job = Samples.wordJob(3);
    job.setMapOutputCompressorClass(SnappyCodec.class);
    Confs.encrypt(job, 256);
    TaskJvm jvm = TaskJvm.onYarn(job, TaskType.REDUCE);
    String json = Spec.toJson(new ReduceSpec(ReducePlan.of(job, new Settings(job), jvm)));

    NativeLibrary.load();
    assertThat(json).contains("cipherKey", "virtualSize", "SNAPPY");
    assertThat(Specs.withoutNulls(ReduceSession.echo(json))).isEqualTo(Specs.withoutNulls(json));
  }
}
