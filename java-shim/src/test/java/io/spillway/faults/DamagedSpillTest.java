package io.spillway.faults;

import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.ScriptedComparator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(120)
class DamagedSpillTest {
  interface Damage {
    void applyTo(File spill) throws IOException;
  }

  static Stream<Named<Damage>> damages() {
    return Stream.of(
        named("flip the first byte", flip(length -> 0)),
        named("flip the third byte", flip(length -> 2)),
        named("flip the middle byte", flip(length -> length / 2)),
        named("flip the last byte", flip(length -> length - 1)),
        named("cut the last byte", cut(length -> length - 1)),
        named("cut half", cut(length -> length / 2)),
        named("cut all", cut(length -> 0)),
        named("delete", spill -> Files.delete(spill.toPath())));
  }

  private final JobConf conf = wordJob(2);

  @ParameterizedTest
  @MethodSource("damages")
  void damageFailsTheTaskAndNamesTheFile(Damage damage) throws Exception {
    assertDetected(damage);
  }

  @Test
  void damageIsDetectedUnderCompressionAndEncryption() throws Exception {
    conf.setMapOutputCompressorClass(DefaultCodec.class);
    Confs.encrypt(conf, 128);
    assertDetected(flip(length -> length / 2));
    assertDetected(cut(length -> length / 2));
  }

  @Test
  void damageIsDetectedWhenJavaOrdersTheMerge() throws Exception {
    ScriptedComparator.install(conf, Comparator.comparingInt(Text::hashCode));
    assertDetected(flip(length -> length / 2));
  }

  private static Damage flip(IntUnaryOperator position) {
    return spill -> {
      byte[] bytes = Files.readAllBytes(spill.toPath());
      bytes[position.applyAsInt(bytes.length)] ^= 0x40;
      Files.write(spill.toPath(), bytes);
    };
  }

  private static Damage cut(IntUnaryOperator newLength) {
    return spill -> {
      byte[] bytes = Files.readAllBytes(spill.toPath());
      Files.write(spill.toPath(), Arrays.copyOf(bytes, newLength.applyAsInt(bytes.length)));
    };
  }

  private void assertDetected(Damage damage) throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      words(SPILLING, 2).emit(run);
      assertThat(run.spillFiles())
          .as("spills, so that the first is complete")
          .hasSizeGreaterThan(1);
      File first = Collections.min(run.spillFiles());
      damage.applyTo(first);
      assertThatThrownBy(run.collector::flush)
          .isInstanceOf(IOException.class)
          .hasMessageContaining(first.getName());
      run.assertNothingLeft();
    }
  }
}
