package io.spillway.tools.compare;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;

class RunTest {
  private static JobFigures job(String name, String output, long bytes) {
    JobFigures job = new JobFigures();
    job.name = name;
    job.outputFolder = output;
    job.counters.put(TaskCounter.class.getName(), singletonMap("MAP_OUTPUT_BYTES", bytes));
    return job;
  }

  private static Run run(JobFigures... jobs) {
    return new Run("run", new ArrayList<>(Arrays.asList(jobs)), emptyList());
  }

  @Test
  void jobsThatStartInAnotherOrderArePairedWithTheirCounterparts() {
    Run reference =
        run(job("a", "t1", 1), job("b", "t2", 2), job("b", "t3", 3), job("b", "out", 4));
    Run run = run(job("b", "out", 40), job("b", "u1", 3), job("b", "u2", 2), job("a", "u3", 10));

    run.alignWith(reference);

    assertThat(run.jobs)
        .extracting(job -> job.outputFolder)
        .containsExactly("u3", "u2", "u1", "out");
  }
}
