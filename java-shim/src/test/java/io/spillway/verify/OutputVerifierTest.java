package io.spillway.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.CapturedLog;
import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stock collector writes the outputs, and the verifier is told the truth or a lie. */
class OutputVerifierTest {
  private static final String VERIFIED = "Spillway verified its output";

  private final JobConf conf = Confs.job(IntWritable.class, Text.class, 5);
  private boolean hasCombiner;
  private long byteToFlip = -1;

  /** Leaves partitions 3 and 4 empty. */
  private static Records randomInts(int count) {
    return out -> {
      Random random = new Random(1);
      for (int i = 0; i < count; i++) {
        out.collect(new IntWritable(random.nextInt()), new Text("secret " + i), i % 3);
      }
    };
  }

  private static Records one(int key, String value, int partition) {
    return out -> out.collect(new IntWritable(key), new Text(value), partition);
  }

  /** Writes with {@link #conf}, verifies with {@code reader}, and returns the verifier's log. */
  private List<String> verify(Records written, Records collected, JobConf reader) throws Exception {
    OutputVerifier verifier = new OutputVerifier(reader, hasCombiner, () -> {});
    DataOutputBuffer bytes = new DataOutputBuffer();
    collected.emit((key, value, partition) -> {
      bytes.reset().write(0);
      ((Writable) key).write(bytes);
      int keyEnd = bytes.getLength();
      ((Writable) value).write(bytes);
      verifier.collected(partition, bytes.getData(), 1, keyEnd, bytes.getLength());
    });
    try (MapRun run = MapRun.stock(conf)) {
      written.emit(run);
      run.collector.flush();
      MapOutputFile files = run.fixture.task.getMapOutputFile();
      Path output = files.getOutputFile();
      if (byteToFlip >= 0) {
        try (RandomAccessFile file = new RandomAccessFile(output.toUri().getPath(), "rw")) {
          file.seek(file.length() - 1 - byteToFlip);
          int old = file.read();
          file.seek(file.getFilePointer() - 1);
          file.write(~old);
        }
      }
      try (CapturedLog log = new CapturedLog()) {
        verifier.verify(output, files.getOutputIndexFile());
        return log.containing("verif");
      }
    }
  }

  private JobConf sortedBy(Class<? extends WritableComparator> comparator) {
    JobConf reader = new JobConf(conf);
    reader.setOutputKeyComparatorClass(comparator);
    return reader;
  }

  @ParameterizedTest
  @CsvSource({
    ",false",
    ",true",
    "Default,true",
    "Gzip,false",
    "BZip2,false",
    "Snappy,true",
    "Lz4,false"
  })
  void acceptsWhatStockWrites(String codec, boolean encrypted) throws Exception {
    if (codec != null) {
      conf.setCompressMapOutput(true);
      conf.set(
          MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC,
          "org.apache.hadoop.io.compress." + codec + "Codec");
    }
    if (encrypted) {
      Confs.encrypt(conf, 128);
    }
    assertThat(verify(randomInts(5000), randomInts(5000), conf))
        .containsExactly("INFO " + VERIFIED + ": 5000 records");
    assertThat(verify(Records.NONE, Records.NONE, conf))
        .containsExactly("INFO " + VERIFIED + ": 0 records");
  }

  @Test
  void rejectsALostRecord() {
    assertThatThrownBy(() -> verify(randomInts(99), randomInts(100), conf))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("partition 0", "33 records of 34");
  }

  @Test
  void rejectsAChangedRecordWithoutShowingIt() {
    assertThatThrownBy(() -> verify(one(1, "secret a", 2), one(1, "secret b", 2), conf))
        .hasMessageContainingAll("partition 2", "not those that were collected")
        .hasMessageNotContaining("secret");
  }

  @Test
  void rejectsARecordInTheWrongPartition() {
    assertThatThrownBy(() -> verify(one(1, "a", 1), one(1, "a", 2), conf))
        .hasMessageContaining("partition 1");
  }

  @Test
  void rejectsABadChecksumEvenInARepeatedEmptySegment() {
    byteToFlip = 0;
    assertThatThrownBy(() -> verify(randomInts(10), randomInts(10), conf))
        .hasMessageContainingAll("partition 4", "Checksum");
  }

  @Test
  void rejectsDisorderUnderASoundComparator() {
    assertThatThrownBy(() -> verify(randomInts(500), randomInts(500), sortedBy(Descending.class)))
        .hasMessageContainingAll("partition 0", "record 2 sorts before");
  }

  @Test
  void onlyWarnsOfDisorderAfterACombiner() throws Exception {
    hasCombiner = true;
    assertThat(verify(randomInts(500), Records.NONE, sortedBy(Descending.class)))
        .hasSize(2)
        .anyMatch(line -> line.startsWith("WARN") && line.contains("combiner"));
  }

  @Test
  void onlyWarnsOfDisorderFromAComparatorThatOverflows() throws Exception {
    conf.setOutputKeyComparatorClass(Descending.class);
    assertThat(verify(randomInts(500), randomInts(500), sortedBy(Subtracting.class)))
        .anyMatch(line -> line.startsWith("WARN") && line.contains("Subtracting contradicts"));
  }

  @Test
  void onlyWarnsOfDisorderFromAMissingKeyField() throws Exception {
    conf.setMapOutputKeyClass(Text.class);
    JobConf reader = new JobConf(conf);
    reader.setKeyFieldComparatorOptions("-k2,2r");
    Records records =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 5000; i++) {
            out.collect(new Text(i % 50 == 0 ? "lone" : "a\t" + random.nextInt()), new Text(), 0);
          }
        };
    assertThat(verify(records, records, reader)).anyMatch(line -> line.contains("contradicts"));
  }

  @Test
  void runsInTheCollectorOnlyWhenAskedFor() throws Exception {
    for (boolean asked : new boolean[] {false, true}) {
      conf.setBoolean("spillway.verify", asked);
      try (MapRun run = MapRun.spillway(conf)) {
        randomInts(100_000).emit(run);
        run.collector.flush();
        assertThat(run.log.containing(VERIFIED + ": 100000 records")).hasSize(asked ? 1 : 0);
      }
    }
  }

  static final class Descending extends IntWritable.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return super.compare(b, bStart, bLength, a, aStart, aLength);
    }
  }

  static final class Subtracting extends IntWritable.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return readInt(a, aStart) - readInt(b, bStart);
    }
  }
}
