package io.spillway.combine;

import static io.spillway.combine.Combining.PER_SPILL;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.withMinSpills;
import static io.spillway.combine.Combining.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.IOException;
import java.util.Arrays;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A combiner that writes to a context that the mapper has saved, and so back into the collector.
 */
@Timeout(60)
class MappersContextTest {
  private static final Text STRAY = new Text("stray");

  private static volatile MapRun saved;

  /** What it writes during the last run is lost, under stock too. */
  @ParameterizedTest
  @CsvSource({"0.5, 0", "1.1, 1"})
  void itsRecordsJoinTheNextRunAsUnderStock(double runs, int kept) throws Exception {
    for (String collector : Arrays.asList(Confs.STOCK, Confs.SPILLWAY)) {
      assertThat(straysKept(collector, runs)).as(collector).isEqualTo(kept);
    }
  }

  /** Stock can deadlock here, when its mapper blocks inside collect. */
  @Test
  void aMapperThatWaitsForItDoesNotDeadlock() throws Exception {
    assertThat(straysKept(Confs.SPILLWAY, 9.5)).isEqualTo(9);
  }

  @Test
  void largeRecordsThatItWritesDuringAFlushFindBuffers() throws Exception {
    JobConf conf = withMinSpills(job(FillsTheBuffers.class), 1000);
    conf.setNumReduceTasks(1);
    conf.setInt(MRJobConfig.IO_SORT_MB, 8);
    FillsTheBuffers.left = FillsTheBuffers.RECORDS;
    try (MapRun run = MapRun.spillway(conf)) {
      saved = run;
      Records records =
          out -> words(8 * PER_SPILL + 20, 20_000).emit((k, v, p) -> out.collect(k, v, 0));
      assertThat(new Outcome(run, records).partitions.get(0))
          .filteredOn(record -> record.readKey(new Text()).getLength() > FillsTheBuffers.PADDING)
          .hasSize(FillsTheBuffers.RECORDS);
    }
  }

  /** Its records are more than our buffers hold, and less than one of stock's runs. */
  static class FillsTheBuffers extends Combining.NewCombiner {
    static final int RECORDS = 60;
    static final int PADDING = 100_000;
    static volatile int left;

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      for (int record = left; record > 0; record--) {
        saved.collect(new Text(record + StringUtils.repeat('x', PADDING)), new IntWritable(1), 0);
      }
      left = 0;
    }
  }

  private static int straysKept(String collector, double runs) throws Exception {
    JobConf conf = withMinSpills(job(WritesBack.class), 1000);
    conf.setNumReduceTasks(1);
    try (MapRun run = new MapRun(collector, conf, 0, MapRun.newFolder())) {
      saved = run;
      Records records =
          out -> words((int) (runs * PER_SPILL), 20_000).emit((k, v, p) -> out.collect(k, v, 0));
      return new Outcome(run, records)
          .partitions.get(0).stream()
              .filter(record -> record.readKey(new Text()).equals(STRAY))
              .mapToInt(record -> record.readValue(new IntWritable()).get())
              .sum();
    }
  }

  static class WritesBack extends Combining.NewCombiner {
    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      saved.collect(STRAY, new IntWritable(1), 0);
    }
  }
}
