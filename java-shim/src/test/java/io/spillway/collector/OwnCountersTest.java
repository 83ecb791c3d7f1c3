package io.spillway.collector;

import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.ChildJvm;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hadoop fails a job with over 120 counters or 50 groups, of which it uses 8 and 3 itself. */
class OwnCountersTest {
  @ParameterizedTest
  @CsvSource({"112, 1, false", "47, 47, false", "60, 1, false", "20, 5, true"})
  void oursAreAddedOnlyWithRoomToSpare(int counters, int groups, boolean added) throws Exception {
    assertThat(addsOurs(counters, groups)).isEqualTo(added);
  }

  @Test
  void theSampleConfigurationOnTheNodesMakesRoomForThem() throws Exception {
    new ChildJvm()
        .firstOnClassPath(new File("../conf").getAbsoluteFile())
        .run(() -> assertThat(addsOurs(112, 47)).isTrue());
  }

  /** The master would still enforce the default limits. */
  @Test
  void theSameInTheJobAloneDoesNot() throws Exception {
    String sample = new File("../conf/mapred-site.xml").getAbsolutePath();
    new ChildJvm()
        .run(() -> {
          Configuration job = new Configuration(false);
          job.addResource(new Path(sample));
          Limits.init(job);
          assertThat(Limits.getCountersMax()).isEqualTo(125);
          assertThat(addsOurs(112, 47)).isFalse();
        });
  }

  private static boolean addsOurs(int counters, int groups) throws Exception {
    try (MapRun run = MapRun.spillway(wordJob(2))) {
      words(100, 2).emit(run);
      assertThat(run.counters().getGroupNames()).doesNotContain("Spillway");
      for (int i = 0; i < counters; i++) {
        run.fixture.reporter.incrCounter("group " + i % groups, "counter " + i, 1);
      }
      run.finish(Records.NONE);
      assertThat(run.log.containing("Spillway summary: ")).hasSize(1);
      return run.counters().getGroupNames().toString().contains("Spillway");
    }
  }
}
