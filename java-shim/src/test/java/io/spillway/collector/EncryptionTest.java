package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertStreamsAsModel;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.bytes;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.spillway.testing.Confs;
import io.spillway.testing.Fallbacks;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.XorCodec;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.crypto.CipherSuite;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EncryptionTest {
  private static final String SECRET = "top-secret";

  @ParameterizedTest
  @CsvSource({"128, 0", "128, 100", "128, 60000", "192, 100", "256, 60000"})
  void stockReducersDecryptTheOutput(int keyBits, int count) throws Exception {
    JobConf conf = wordJob(5);
    Confs.encrypt(conf, keyBits);
    assertAsModel(conf, words(count, 4));
  }

  @ParameterizedTest
  @MethodSource("io.spillway.collector.CodecTest#codecs")
  void encryptionGoesWithEveryCodec(Class<? extends CompressionCodec> codec) throws Exception {
    JobConf conf = Confs.job(Text.class, Text.class, 4);
    conf.setMapOutputCompressorClass(codec);
    Confs.encrypt(conf, 256);
    assertAsModel(conf, CodecTest.prose(1800, 3));
  }

  @Test
  void indexLengthsAreStocks() throws Exception {
    JobConf conf = blobJob(3);
    Confs.encrypt(conf, 128);
    try (MapRun ours = MapRun.spillway(conf);
        MapRun stock = MapRun.stock(conf)) {
      assertThat(ours.finish(blobs(50, 99, 2)).indexFile)
          .hasSameBinaryContentAs(stock.finish(blobs(50, 99, 2)).indexFile);
    }
  }

  /** Two streams under one IV would give away the XOR of their plaintexts. */
  @Test
  void noTwoSegmentsShareAnIv() throws Exception {
    JobConf conf = wordJob(20);
    Confs.encrypt(conf, 128);
    Set<ByteBuffer> ivs = new HashSet<>();
    for (int task = 0; task < 2; task++) {
      try (MapRun run = MapRun.spillway(conf)) {
        MapOutput output = run.finish(Records.NONE);
        byte[] data = Files.readAllBytes(output.dataFile.toPath());
        for (int partition = 0; partition < 20; partition++) {
          // The low half is left out: a counter would differ there and still overlap.
          ivs.add(ByteBuffer.wrap(data, (int) output.index.getIndex(partition).startOffset + 8, 8));
        }
      }
    }
    assertThat(ivs).hasSize(40);
  }

  @Test
  void spillsOfTheSameRecordsShareNoCiphertext() throws Exception {
    JobConf conf = blobJob(1);
    Confs.encrypt(conf, 128);
    try (MapRun run = MapRun.spillway(conf)) {
      for (int i = 0; i < 4; i++) {
        run.collect(new LongWritable(), new BytesWritable(new byte[2 << 20]), 0);
      }
      List<ByteBuffer> samples = new ArrayList<>();
      for (File spill : run.spillFiles()) {
        byte[] data = Files.readAllBytes(spill.toPath());
        for (int at = 1024; at + 16 <= data.length; at += 1024) {
          samples.add(ByteBuffer.wrap(data, at, 16));
        }
      }
      assertThat(new HashSet<>(samples).size()).isPositive().isEqualTo(samples.size());
    }
  }

  @ParameterizedTest(name = "user''s codec and order: {0}")
  @ValueSource(booleans = {false, true})
  void noFileEverHoldsPlaintext(boolean usersCode) throws Exception {
    JobConf conf = Confs.job(Text.class, Text.class, 2);
    if (usersCode) {
      conf.setMapOutputCompressorClass(XorCodec.class);
      ScriptedComparator.install(conf, Comparator.comparingInt(Text::hashCode));
    }
    assertThat(filesSeenWithPlaintext(conf)).as("without encryption").isNotEmpty();
    Confs.encrypt(conf, 128);
    assertThat(filesSeenWithPlaintext(conf)).isEmpty();
  }

  @Test
  void theKeyIsThatOfTheUserWhoRunsTheTask() throws Exception {
    JobConf conf = wordJob(2);
    Confs.encrypt(conf, 128);
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(bytes(new Random(1), 16), credentials);
    UserGroupInformation user = UserGroupInformation.createRemoteUser("task");
    user.addCredentials(credentials);
    PrivilegedExceptionAction<Outcome> task = () -> assertAsModel(conf, words(50_000, 2));
    assertThat(user.doAs(task).spillsBeforeFlush).isPositive();
  }

  @Test
  void anotherCipherSuiteUsesStock() throws Exception {
    assumeTrue(
        Arrays.stream(CipherSuite.values()).anyMatch(suite -> suite.getName().startsWith("SM4")),
        "SM4 came with Hadoop 3.4");
    JobConf conf = wordJob(2);
    Confs.encrypt(conf, 128);
    conf.set(CommonConfigurationKeys.HADOOP_SECURITY_CRYPTO_CIPHER_SUITE_KEY, "SM4/CTR/NoPadding");
    conf.set(CommonConfigurationKeys.HADOOP_SECURITY_CRYPTO_JCE_PROVIDER_KEY, "BC");
    Fallbacks.assertUsesStockUnlessStrict(conf, "SM4");
  }

  /** Reads every file of the task over and over, from its start to its end. */
  private static Set<File> filesSeenWithPlaintext(JobConf conf) throws Exception {
    Records secrets =
        out -> {
          Random random = new Random(1);
          for (int i = 0; i < 3000; i++) {
            Text value = new Text(SECRET + word(random, i == 1500 ? 1_100_000 : 500));
            out.collect(new Text(SECRET + random.nextInt()), value, i % 2);
          }
        };
    Set<File> found = ConcurrentHashMap.newKeySet();
    try (MapRun run = MapRun.spillway(conf)) {
      Runnable look =
          () -> run.files().stream().filter(EncryptionTest::holdsPlaintext).forEach(found::add);
      // The task's thread looks too, as this one may not get a turn while there are spills.
      FutureTask<MapOutput> task =
          new FutureTask<>(() -> run.finish(secrets.then(out -> look.run())));
      new Thread(task).start();
      boolean last = false;
      while (!last) {
        last = task.isDone();
        look.run();
      }
      assertStreamsAsModel(conf, task.get(), secrets);
    }
    return found;
  }

  private static boolean holdsPlaintext(File file) {
    try {
      return FileUtils.readFileToString(file, ISO_8859_1).contains(SECRET);
    } catch (IOException deletedMeanwhile) {
      return false;
    }
  }
}
