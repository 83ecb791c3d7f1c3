package io.spillway.testing;

import static io.spillway.testing.Differential.assertSameOutput;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** Assertions on jobs from {@link Samples#wordJob} that Spillway hands to the stock collector. */
public final class Fallbacks {
  public static final String LOG_LINE = "Spillway is using the stock collector: ";

  private Fallbacks() {}

  /** In auto mode the attempt succeeds on stock, and one log line gives {@code reason}. */
  public static void assertUsesStock(JobConf conf, int attempt, String reason) throws Exception {
    JobConf auto = new JobConf(conf);
    auto.set(Confs.MODE, "auto");
    Records records = words(1000, conf.getNumReduceTasks());
    try (MapRun run = new MapRun(Confs.SPILLWAY, auto, attempt, MapRun.newFolder())) {
      Outcome outcome = new Outcome(run, records);
      assertSameOutput(conf, outcome, Outcome.ofStock(conf, records));
      assertThat(outcome.counter("FALLBACK_TASKS")).as("FALLBACK_TASKS").isEqualTo(1);
      assertThat(outcome.counter("NATIVE_TASKS")).as("NATIVE_TASKS").isZero();
      assertThat(run.log.containing(LOG_LINE)).singleElement().asString().contains(reason);
    }
  }

  /** A first attempt falls back in auto mode, and is refused for the same reason in strict mode. */
  public static void assertUsesStockUnlessStrict(JobConf conf, String reason) throws Exception {
    assertUsesStock(conf, 0, reason);
    JobConf strict = new JobConf(conf);
    strict.set(Confs.MODE, "strict");
    assertThatThrownBy(() -> MapRun.spillway(strict))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(Confs.MODE, reason);
  }
}
