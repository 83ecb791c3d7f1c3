package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.bytes;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordShapesTest {
  private static final int OVERSIZED = 3 << 20;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 1000, SPILLING})
  void anyNumberOfRecordsIsAsStock(int count) throws Exception {
    assertAsStock(wordJob(5), words(count, 5));
  }

  @Test
  void thirtySpillsOfOddLengthsAreAsStock() throws Exception {
    Records records =
        numbered(40_000, 3, random -> new Text(word(random, 1 + 2 * random.nextInt(900))));
    assertThat(assertAsStock(wordJob(3), records).spillsBeforeFlush).isGreaterThanOrEqualTo(30);
  }

  @Test
  void emptyPartitionsComeFirstBetweenAndLast() throws Exception {
    assertAsStock(
        wordJob(7),
        out -> words(SPILLING, 2).emit((key, value, p) -> out.collect(key, value, 2 + 2 * p)));
  }

  /** Stock is no oracle here: it loses some such records when it spills. */
  @Test
  void zeroByteRecordsAreKept() throws Exception {
    assertAsModel(
        Confs.job(NullWritable.class, NullWritable.class, 3),
        out -> {
          for (int i = 0; i < 200_000; i++) {
            out.collect(NullWritable.get(), NullWritable.get(), i % 2);
          }
        });
  }

  @Test
  void keysWithoutValuesAreKept() throws Exception {
    assertAsStock(
        Confs.job(Text.class, NullWritable.class, 2),
        out -> words(SPILLING, 2).emit((key, value, p) -> out.collect(key, NullWritable.get(), p)));
  }

  @Test
  void lengthsAroundEachPowerOfTwoSurvive() throws Exception {
    assertAsModel(
        Confs.job(Text.class, BytesWritable.class, 2),
        out -> {
          Random random = new Random(1);
          for (int power = 1 << 5; power <= 1 << 20; power *= 2) {
            for (int length = power - 20; length <= power + 2; length += power > 1 << 16 ? 7 : 1) {
              out.collect(new Text(bytes(random, length)), new BytesWritable(), 0);
              out.collect(new Text(), new BytesWritable(bytes(random, length)), length % 2);
            }
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"key, 0", "key, 10000", "key, 19999", "value, 0", "value, 10000", "value, 19999"})
  void aRecordLargerThanTheBufferIsAsStock(String largePart, int position) throws Exception {
    assertAsStock(
        Confs.job(Text.class, Text.class, 2),
        out -> {
          Random random = new Random(position);
          for (int i = 0; i < 20_000; i++) {
            boolean large = i == position;
            String key = word(random, large && largePart.equals("key") ? OVERSIZED : 2);
            String value = word(random, large && largePart.equals("value") ? OVERSIZED : 40);
            out.collect(new Text(key), new Text(value), i % 2);
          }
        });
  }

  @Test
  void aLoneRecordLargerThanTheBufferIsAsStock() throws Exception {
    assertAsStock(blobJob(3), blobs(1, OVERSIZED, 3));
  }

  @Test
  void onlyRecordsLargerThanTheBufferAreAsStock() throws Exception {
    assertAsStock(blobJob(2), blobs(12, 1_200_000, 2));
  }

  @Test
  void oversizedKeysThatDifferOnlyAtTheirEndAreOrdered() throws Exception {
    assertAsModel(
        wordJob(1),
        numbered(
            8,
            1,
            random -> {
              byte[] key = new byte[1_200_000];
              key[key.length - 1] = (byte) random.nextInt(4);
              return new Text(key);
            }));
  }

  @Test
  void oversizedValuesKeepTheirTurnAmongIdenticalKeys() throws Exception {
    assertAsModel(
        blobJob(1),
        out -> {
          Random random = new Random(1);
          for (int length : new int[] {5, OVERSIZED, 6, 7, 300_000, 8, OVERSIZED, OVERSIZED, 9}) {
            out.collect(new LongWritable(1), new BytesWritable(bytes(random, length)), 0);
          }
        });
  }

  @Test
  void repeatedKeysKeepTheTurnOfRepeatedValues() throws Exception {
    assertAsModel(
        wordJob(2),
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 400_000; i++) {
            IntWritable value = new IntWritable(random.nextInt(10) == 0 ? random.nextInt(3) : 1);
            out.collect(new Text(word(random, 1 + random.nextInt(2))), value, random.nextInt(2));
          }
        });
  }

  @Test
  void theOutputFileDoesNotDependOnTheBufferSize() throws Exception {
    Set<ByteBuffer> files = new HashSet<>();
    for (int megabytes : new int[] {1, 3, 64}) {
      JobConf conf = wordJob(4);
      conf.setInt(MRJobConfig.IO_SORT_MB, megabytes);
      try (MapRun run = MapRun.spillway(conf)) {
        File data = run.finish(words(200_000, 4)).dataFile;
        files.add(ByteBuffer.wrap(Files.readAllBytes(data.toPath())));
      }
    }
    assertThat(files).hasSize(1);
  }

  @Test
  void distinctKeysGiveStocksFilesByteForByte() throws Exception {
    try (MapRun ours = MapRun.spillway(blobJob(4));
        MapRun stock = MapRun.stock(blobJob(4))) {
      MapOutput actual = ours.finish(blobs(3000, 1000, 3));
      MapOutput expected = stock.finish(blobs(3000, 1000, 3));
      assertThat(actual.dataFile).hasSameBinaryContentAs(expected.dataFile);
      assertThat(actual.indexFile).hasSameBinaryContentAs(expected.indexFile);
    }
  }
}
