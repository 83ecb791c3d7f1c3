package io.spillway.reduce;

import static io.spillway.reduce.StockOracle.assertAsStock;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.Await;
import io.spillway.testing.ChildJvm;
import io.spillway.testing.MapRun;
import io.spillway.testing.Samples;
import io.spillway.testing.ThisProcess;
import io.spillway.testing.XorCodec;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOError;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whose failure it is. An exception from {@code shuffle} blames the map, which is run again; an
 * error fails the reducer.
 */
@Timeout(120)
class FetchFaultsTest {
  private final JobConf conf = Samples.blobJob(1);

  /** Does what a fetcher does before it commits or aborts. */
  static MapOutput<Object, Object> fetch(ReduceRun run, int map, byte[] segment, long rawLength)
      throws Exception {
    return fetch(run, map, new ByteArrayInputStream(segment), segment.length, rawLength);
  }

  private static MapOutput<Object, Object> fetch(
      ReduceRun run, int map, InputStream in, long length, long rawLength) throws Exception {
    MapOutput<Object, Object> output =
        run.merger().reserve(ReduceTaskFixture.mapId(map, 0), rawLength, 1);
    output.shuffle(
        new MapHost("a", "a"), in, length, rawLength, run.metrics(), run.fixture.reporter);
    return output;
  }

  private static byte[] segment(MapOutputs maps, int map) throws IOException {
    return Files.readAllBytes(maps.files.get(map).toPath());
  }

  @ParameterizedTest
  @ValueSource(classes = {Void.class, SnappyCodec.class, GzipCodec.class, XorCodec.class})
  void aFlippedByteOrAShortSegmentBlamesTheMapAndLeavesNoTrace(Class<?> codec) throws Exception {
    if (codec != Void.class) {
      conf.setMapOutputCompressorClass(codec.asSubclass(CompressionCodec.class));
    }
    MergeTest.starve(conf);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(300, 1000, 1));
        ReduceRun run = ReduceRun.spillway(maps)) {
      byte[] good = segment(maps, 0);
      long raw = maps.rawLength(0);
      for (int at : new int[] {0, 5, good.length / 2, good.length - 5, good.length - 1}) {
        byte[] bad = good.clone();
        bad[at] ^= 0x7f;
        assertThatThrownBy(() -> fetch(run, 0, bad, raw)).isInstanceOf(IOException.class);
        InputStream cut = new ByteArrayInputStream(good, 0, at);
        assertThatThrownBy(() -> fetch(run, 0, cut, good.length, raw))
            .isInstanceOf(IOException.class);
      }
      for (long length : new long[] {0, 3, Long.MAX_VALUE}) {
        InputStream in = new ByteArrayInputStream(good);
        assertThatThrownBy(() -> fetch(run, 0, in, length, raw)).isInstanceOf(IOException.class);
      }
      fetch(run, 0, good, raw).commit();
      assertAsStock(maps, ReduceRun.drain(run.finalMerge()));
      run.plugin.close();
      run.assertNothingLeft();
    }
  }

  /** Only a map that wrote rubbish has a right checksum. The next attempt looks for that. */
  @ParameterizedTest
  @ValueSource(
      classes = {
        SnappyCodec.class,
        Lz4Codec.class,
        DefaultCodec.class,
        GzipCodec.class,
        BZip2Codec.class
      })
  void aBadStreamUnderARightChecksumFailsOneAttemptAndThenBlamesTheMap(
      Class<? extends CompressionCodec> codec) throws Exception {
    conf.setMapOutputCompressorClass(codec);
    byte[] hugeBlock = ByteBuffer.allocate(40).putInt(0x7fffffff).putInt(0x7fffffff).array();
    try (MapOutputs maps = new MapOutputs(conf).addStored(hugeBlock, 1000)) {
      try (ReduceRun first = ReduceRun.spillway(maps)) {
        fetch(first, 0, segment(maps, 0), 1000).commit();
        assertThatThrownBy(() -> ReduceRun.drain(first.finalMerge()))
            .isInstanceOf(IOException.class)
            .hasMessageContaining("output of map 0");
      }
      try (ReduceRun next =
          new ReduceRun(ReduceTaskFixture.SPILLWAY, maps, 1, MapRun.newFolder())) {
        assertThatThrownBy(() -> fetch(next, 0, segment(maps, 0), 1000))
            .isInstanceOf(IOException.class);
      }
    }
  }

  @Test
  void aDamagedLocalOutputFailsTheReducerAndStopsItsFetcher() throws Exception {
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(2000, 1000, 1));
        ReduceRun run = ReduceRun.spillway(maps).locally()) {
      MapOutputs.flipByte(maps.files.get(0), 1_000_000);
      assertThatThrownBy(run::shuffle).hasStackTraceContaining("Checksum error");
      run.assertNothingLeft();
      // Left alone, it would try the damaged output again for ever.
      Await.until("the fetcher ends", () -> ThisProcess.threadsNamed("localfetcher").isEmpty());
    }
  }

  @Test
  void aFileThatIsDamagedAfterTheFetchFailsTheReducer() throws Exception {
    MergeTest.starve(conf);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(3, 100_000, 1));
        ReduceRun run = ReduceRun.spillway(maps)) {
      fetch(run, 0, segment(maps, 0), maps.rawLength(0)).commit();
      MapOutputs.flipByte(run.files().get(0), 50_000);
      assertThatThrownBy(() -> ReduceRun.drain(run.finalMerge()))
          .hasMessageContaining("Checksum error");
    }
  }

  @Test
  void abortedAndDuplicateFetchesAreNeitherSeenNorKept() throws Exception {
    MergeTest.starve(conf);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(5, 1_000_000, 1));
        ReduceRun run = ReduceRun.spillway(maps)) {
      byte[] segment = segment(maps, 0);
      MapOutput<Object, Object> winner = fetch(run, 0, segment, maps.rawLength(0));
      for (int i = 0; i < 10; i++) {
        fetch(run, 0, segment, maps.rawLength(0)).abort();
      }
      assertThat(run.files().stream().mapToLong(File::length).sum())
          .isLessThan(3L * segment.length);
      MapOutput<Object, Object> straggler = fetch(run, 0, segment, maps.rawLength(0));
      winner.commit();
      assertAsStock(maps, ReduceRun.drain(run.finalMerge()));
      run.plugin.close();
      straggler.abort();
      run.assertNothingLeft();
      assertThat(run.counter(TaskCounter.MERGED_MAP_OUTPUTS)).isEqualTo(1);
    }
  }

  /**
   * The last map waits until no duplicate is under way. Hadoop ends a shuffle by disconnecting its
   * fetchers, and the JDK can then throw a NullPointerException at one that is sending a request.
   */
  @Test
  void twoAttemptsOfEachMapRaceWhileEarlyMergesRun() throws Exception {
    MergeTest.starve(conf);
    try (MapOutputs maps =
            new MapOutputs(conf).addSorted(Samples.blobs(30, 1000, 1)).repeatTo(500);
        ShuffleServer server = new ShuffleServer(maps.files::get);
        ReduceRun run = ReduceRun.spillway(maps).init()) {
      FutureTask<RawKeyValueIterator> shuffle = new FutureTask<>(run.plugin::run);
      run.fixture.announce(server.addresses(499, 2));
      new Thread(shuffle).start();
      Await.until(
          "the races are over",
          () ->
              shuffle.isDone()
                  || (run.counter(TaskCounter.SHUFFLED_MAPS) == 499 && run.busyFetchers() == 0));
      TaskAttemptID last = ReduceTaskFixture.mapId(499, 0);
      run.fixture.announce(singletonMap(last, server.addresses(500, 1).get(last)));
      assertThat(ReduceRun.drain(shuffle.get())).hasSize(30 * 500);
      assertThat(run.summary()).doesNotContain(" 0 early merges");
      run.assertNothingLeft();
    }
  }

  @Test
  void reducersThatShareAFolderKeepTheirFilesApart() throws Exception {
    MergeTest.starve(conf);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(2000, 1000, 1));
        ReduceRun first = ReduceRun.spillway(maps.repeatTo(3)).overHttp();
        ReduceRun second = new ReduceRun(ReduceTaskFixture.SPILLWAY, maps, 1, first.folder)) {
      // In uber mode a map's output has the name that Hadoop offers for a fetched one.
      File uber = new File(first.folder, "output/map_0.out");
      FileUtils.write(uber, "kept", ISO_8859_1);
      RawKeyValueIterator records = first.shuffle();
      assertThat(ReduceRun.drain(second.overHttp().shuffle())).hasSize(6000);
      assertAsStock(maps, ReduceRun.drain(records));
      assertThat(uber).hasContent("kept");
    }
  }

  @Test
  void theReducersOwnFullDiskIsNotBlamedOnAMap() throws Exception {
    new ChildJvm()
        .afterMounting("mkdir disk && mount -t tmpfs -o size=6m none disk")
        .run(() -> {
          JobConf job = Samples.blobJob(1);
          MergeTest.starve(job);
          File disk = new File("disk").getAbsoluteFile();
          try (MapOutputs maps = new MapOutputs(job).addSorted(Samples.blobs(9, 1_000_000, 1));
              ReduceRun run = new ReduceRun(ReduceTaskFixture.SPILLWAY, maps, 0, disk)) {
            assertThatThrownBy(run.overHttp()::shuffle)
                .hasStackTraceContaining("No space left on device");
            assertThat(run.counter(TaskCounter.FAILED_SHUFFLE)).isZero();
            run.assertNothingLeft();
          }
        });
  }

  @Test
  void aWriteThatFailsIsAnErrorAndNotAnException() throws Exception {
    MergeTest.starve(conf);
    try (MapOutputs maps = new MapOutputs(conf).addSorted(Samples.blobs(10, 1000, 1));
        ReduceRun run = ReduceRun.spillway(maps)) {
      fetch(run, 0, segment(maps, 0), maps.rawLength(0)).commit();
      Files.delete(run.files().get(0).toPath());
      assertThatThrownBy(() -> fetch(run, 1, segment(maps, 0), maps.rawLength(0)))
          .isInstanceOf(IOError.class)
          .hasMessageContaining("cannot write");
    }
  }
}
