package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.bytes;
import static io.spillway.testing.Samples.word;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.XorCodec;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.DeflateCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
  static Stream<Class<? extends CompressionCodec>> codecs() {
    return Stream.of(
        SnappyCodec.class,
        Lz4Codec.class,
        DefaultCodec.class,
        DeflateCodec.class,
        GzipCodec.class,
        BZip2Codec.class,
        XorCodec.class);
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void severalSpillsAndReducersRoundTrip(Class<? extends CompressionCodec> codec) throws Exception {
    assertThat(assertAsModel(job(codec, 3), prose(2500, 3)).spillsBeforeFlush).isPositive();
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void noOutputAndManyTinySegmentsRoundTrip(Class<? extends CompressionCodec> codec)
      throws Exception {
    assertAsModel(job(codec, 3), Records.NONE);
    assertAsModel(job(codec, 40), prose(30, 40));
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void anOversizedIncompressibleValueRoundTrips(Class<? extends CompressionCodec> codec)
      throws Exception {
    JobConf conf = blobJob(2);
    conf.setMapOutputCompressorClass(codec);
    assertAsModel(conf, blobs(1, 1_100_000, 2));
  }

  /** A segment that ends exactly where a reader's buffer does must still reach its checksum. */
  @ParameterizedTest
  @ValueSource(classes = {DefaultCodec.class, GzipCodec.class, BZip2Codec.class})
  void segmentsThatEndAroundTheReadersBufferAreReadWhole(Class<? extends CompressionCodec> codec)
      throws Exception {
    JobConf conf = blobJob(80);
    conf.setMapOutputCompressorClass(codec);
    assertAsModel(conf, onePerPartition(IntStream.range(4020, 4100).toArray()));
  }

  @ParameterizedTest
  @CsvSource({
    "snappy, 262144",
    "snappy, 8192",
    "snappy, 300",
    "lz4, 262144",
    "lz4, 8192",
    "lz4, 300"
  })
  void incompressibleValuesAroundTheBlockSizeRoundTrip(String name, int size) throws Exception {
    int[] lengths =
        IntStream.of(size - size / 6 - 32, size - size / 255 - 16, size, 2 * size)
            .flatMap(
                edge -> IntStream.of(-21, -20, -19, -18, -17, -16, -1, 0, 1).map(by -> edge + by))
            .toArray();
    JobConf conf = blobJob(lengths.length);
    conf.setMapOutputCompressorClass(name.equals("lz4") ? Lz4Codec.class : SnappyCodec.class);
    conf.setInt("io.compression.codec." + name + ".buffersize", size);
    assertAsModel(conf, onePerPartition(lengths));
  }

  @ParameterizedTest
  @CsvSource({
    "SnappyCodec, io.compression.codec.snappy.buffersize, 262144",
    "SnappyCodec, io.compression.codec.snappy.buffersize, 8192",
    "SnappyCodec, io.compression.codec.snappy.buffersize, 4194304",
    "Lz4Codec, io.compression.codec.lz4.buffersize, 262144",
    "Lz4Codec, io.compression.codec.lz4.buffersize, 8192",
    "Lz4Codec, io.compression.codec.lz4.use.lz4hc, true",
    "DefaultCodec, zlib.compress.level, DEFAULT_COMPRESSION",
    "DefaultCodec, zlib.compress.level, BEST_SPEED",
    "DefaultCodec, zlib.compress.level, TWO",
    "DefaultCodec, zlib.compress.level, FOUR",
    "DefaultCodec, zlib.compress.level, BEST_COMPRESSION",
    "DefaultCodec, zlib.compress.level, NO_COMPRESSION",
    "DefaultCodec, zlib.compress.strategy, HUFFMAN_ONLY",
    "GzipCodec, zlib.compress.level, DEFAULT_COMPRESSION",
    "GzipCodec, zlib.compress.level, BEST_SPEED",
    "BZip2Codec, bzip2.compress.blocksize, 9"
  })
  void outputIsAtMostFivePercentLargerThanStocks(String codec, String setting, String value)
      throws Exception {
    JobConf conf = Confs.job(Text.class, Text.class, 1);
    conf.setCompressMapOutput(true);
    conf.set(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, "org.apache.hadoop.io.compress." + codec);
    conf.set(setting, value);
    assertThat(size(assertAsModel(conf, prose(800, 1))))
        .isLessThanOrEqualTo(sizeUnderHadoopsCodec(conf, prose(800, 1)) * 105 / 100);
  }

  @Test
  void theLevelChangesTheSize() throws Exception {
    List<Long> sizes = new ArrayList<>();
    for (String level : Arrays.asList("BEST_COMPRESSION", "BEST_SPEED", "NO_COMPRESSION")) {
      JobConf conf = job(DefaultCodec.class, 1);
      conf.set("zlib.compress.level", level);
      sizes.add(size(assertAsModel(conf, prose(300, 1))));
    }
    assertThat(sizes).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aCodecIsIgnoredWhileCompressionIsOff() throws Exception {
    JobConf conf = job(GzipCodec.class, 2);
    conf.setCompressMapOutput(false);
    assertAsStock(conf, prose(100, 2));
  }

  private static JobConf job(Class<? extends CompressionCodec> codec, int partitions) {
    JobConf conf = Confs.job(Text.class, Text.class, partitions);
    conf.setMapOutputCompressorClass(codec);
    return conf;
  }

  /** Stock would take a compressor from a pool, with the level of whichever test left it there. */
  static long sizeUnderHadoopsCodec(JobConf conf, Records records) throws Exception {
    CompressionCodec codec =
        ReflectionUtils.newInstance(conf.getMapOutputCompressorClass(null), conf);
    JobConf plain = new JobConf(conf);
    plain.setCompressMapOutput(false);
    Compressor compressor = codec.createCompressor();
    assumeTrue(compressor != null, "Hadoop 3.3 has no gzip compressor without libhadoop");
    // Only this makes the pure Java deflater take up the strategy.
    compressor.reinit(conf);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (MapRun stock = MapRun.stock(plain);
        OutputStream out = codec.createOutputStream(packed, compressor)) {
      Files.copy(stock.finish(records).dataFile.toPath(), out);
    }
    return packed.size();
  }

  private static long size(Outcome outcome) {
    return outcome.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES);
  }

  /** Values of about 600 bytes, in words whose frequencies are skewed as a language's are. */
  static Records prose(int count, int partitions) {
    return out -> {
      Random random = new Random(count);
      String[] vocabulary = new String[5000];
      Arrays.setAll(vocabulary, i -> word(random, 2 + random.nextInt(7)));
      for (int i = 0; i < count; i++) {
        String text =
            random
                .doubles(100)
                .mapToObj(x -> vocabulary[(int) Math.pow(vocabulary.length, x) - 1])
                .collect(joining(" "));
        out.collect(new Text(word(random, 8)), new Text(text), random.nextInt(partitions));
      }
    };
  }

  private static Records onePerPartition(int[] valueLengths) {
    return out -> {
      Random random = new Random(1);
      for (int i = 0; i < valueLengths.length; i++) {
        out.collect(new LongWritable(i), new BytesWritable(bytes(random, valueLengths[i])), i);
      }
    };
  }
}
