package io.spillway.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;

/** The oracle must accept stock's output and notice each kind of damage. */
class HarnessTest {
  private static final Records THREE =
      out -> {
        out.collect(new Text("b"), new IntWritable(0), 0);
        out.collect(new Text("a"), new IntWritable(1), 0);
        out.collect(new Text("b"), new IntWritable(2), 0);
      };

  private final JobConf conf = Samples.wordJob(3);

  @Test
  void readsStocksCompressedAndEncryptedOutput() throws Exception {
    conf.setMapOutputCompressorClass(SnappyCodec.class);
    Confs.encrypt(conf, 128);
    Records records = Samples.words(Samples.SPILLING, 3);
    try (MapRun run = MapRun.stock(conf)) {
      Outcome stock = new Outcome(run, records);
      run.output().assertFetchable();
      assertThat(stock.spillsBeforeFlush).isPositive();
      Differential.assertSorted(conf, stock.partitions);
      Differential.assertSameRecords(stock.partitions, new Model(conf, records).partitions);
    }
  }

  @Test
  void noticesDisorderTiesOutOfTurnAndRepeatedRecords() throws Exception {
    Outcome outcome = Outcome.ofStock(conf, THREE);
    List<RawRecord> records = outcome.partitions.get(0);
    records.sort(RawRecord.BY_BYTES);
    Differential.assertMatchesModel(conf, outcome, THREE);

    Collections.swap(records, 1, 2);
    assertRejected(outcome, "was expected");
    records.set(2, records.get(1));
    assertRejected(outcome, "was expected");
    Collections.swap(records, 0, 1);
    assertRejected(outcome, "out of order");
  }

  private void assertRejected(Outcome outcome, String message) {
    assertThatThrownBy(() -> Differential.assertMatchesModel(conf, outcome, THREE))
        .hasMessageContaining(message);
  }
}
