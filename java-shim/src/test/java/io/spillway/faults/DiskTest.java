package io.spillway.faults;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertStreamsAsModel;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.blobJob;
import static io.spillway.testing.Samples.blobs;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ThisProcess;
import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Full disks, and the limits that ulimit sets. */
class DiskTest {
  /** Three small disks, the first full. */
  private static final String MOUNT_DISKS =
      "for disk in a b c; do mkdir $disk && mount -t tmpfs -o size=16m none $disk; done"
          + " && head -c 16m /dev/zero > a/filler";

  /** 100 MB that come quickly and compress to nearly nothing. */
  private static final Records ZEROS =
      out -> {
        BytesWritable zeros = new BytesWritable(new byte[10_000]);
        for (int i = 0; i < 10_000; i++) {
          out.collect(new LongWritable(i), zeros, i % 2);
        }
      };

  @Test
  void aFullFolderIsPassedOverUntilAllAreFull() throws Exception {
    new ChildJvm()
        .afterMounting(MOUNT_DISKS)
        .run(() -> {
          try (MapRun run = onThreeDisks(blobJob(2))) {
            Records records = blobs(6000, 1000, 2);
            assertMatchesModel(blobJob(2), Outcome.ofSpillway(run, records), records);
          }
          try (MapRun run = onThreeDisks(blobJob(2))) {
            assertThatThrownBy(() -> run.finish(blobs(60_000, 1000, 2)))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("output/spill");
            run.collector.close();
            run.assertNothingLeft();
          }
        });
  }

  @Test
  void aJobThatCountsOnCompressionFitsASmallDisk() throws Exception {
    new ChildJvm()
        .afterMounting(MOUNT_DISKS)
        .run(() -> {
          try (MapRun run = onThreeDisks(compressingJob())) {
            assertStreamsAsModel(compressingJob(), run.finish(ZEROS), ZEROS);
          }
          // These take no room in a buffer, so its estimate for them is larger than any disk.
          BytesWritable zeros = new BytesWritable(new byte[1000]);
          Records repeated =
              out -> {
                for (int i = 0; i < 100_000; i++) {
                  out.collect(new LongWritable(), zeros, 0);
                }
              };
          try (MapRun run = onThreeDisks(compressingJob())) {
            assertStreamsAsModel(compressingJob(), run.finish(repeated), repeated);
          }
        });
  }

  @Test
  void everySpillOfACompressingJobIsCompressed() throws Exception {
    JobConf conf = compressingJob();
    try (MapRun run = MapRun.spillway(conf)) {
      ZEROS.emit(run);
      assertThat(run.spillFiles()).isNotEmpty().allMatch(spill -> spill.length() < 100_000);
    }
  }

  @Test
  void aFailedWriteGivesThePathAndTheCause() throws Exception {
    new ChildJvm()
        .run(() -> {
          // The library has to be unpacked first, whatever its size.
          assertAsModel(blobJob(2), blobs(10, 10, 2));
          limit("--fsize=" + (3 << 20));
          Records records = blobs(4000, 1000, 2);
          JobConf conf = blobJob(2);
          assertWriteFails(conf, records, "file.out");
          assertWriteFails(conf, blobs(1, 9 << 20, 2), "output/");
          conf.setInt(MRJobConfig.IO_SORT_MB, 30);
          assertWriteFails(conf, blobs(40_000, 1000, 2), "spill");
          conf.setInt(MRJobConfig.IO_SORT_MB, 1);
          conf.setMapOutputCompressorClass(SnappyCodec.class);
          assertWriteFails(conf, records, "file.out");
        });
  }

  @Test
  void moreSpillsThanOneMergeTakesNeedFewDescriptors() throws Exception {
    // Each jar on the class path takes a descriptor too, so the limit counts from what is open.
    new ChildJvm()
        .options("-Xmx200m")
        .run(() -> {
          JobConf conf = blobJob(3);
          assertAsModel(conf, blobs(10, 10, 3));
          // With a combiner, each of stock's runs is a spill: here, each record.
          conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, Reducer.class, Reducer.class);
          limitDescriptorsTo(ThisProcess.openFiles().size() + 30);
          Records records = blobs(150, 600_000, 3);
          try (MapRun run = MapRun.spillway(conf)) {
            records.emit(run);
            assertThat(run.spillFiles().size()).isGreaterThan(140);
            assertStreamsAsModel(conf, run.finish(Records.NONE), records);
            assertThat(run.spillFiles()).isEmpty();
          }
        });
  }

  @Test
  void eightTasksShareFewDescriptors() throws Exception {
    new ChildJvm()
        .run(() -> {
          JobConf conf = blobJob(1);
          conf.setInt(MRJobConfig.IO_SORT_MB, 10);
          assertAsModel(conf, blobs(10, 10, 1));
          limitDescriptorsTo(ThisProcess.openFiles().size() + 70);
          CyclicBarrier allSpilled = new CyclicBarrier(8);
          Callable<Long> task =
              () -> {
                try (MapRun run = MapRun.spillway(conf)) {
                  blobs(5000, 10_000, 1).emit(run);
                  assertThat(run.spillFiles().size()).isGreaterThan(15);
                  allSpilled.await(5, TimeUnit.MINUTES);
                  return run.finish(Records.NONE).dataFile.length();
                }
              };
          ExecutorService pool = Executors.newCachedThreadPool();
          try {
            for (Future<Long> length : pool.invokeAll(Collections.nCopies(8, task))) {
              assertThat(length.get()).isGreaterThan(50_000_000);
            }
          } finally {
            pool.shutdown();
          }
        });
  }

  /** Java names files in the locale's encoding, and so must Rust. */
  @ParameterizedTest
  @ValueSource(strings = {"C.UTF-8", "POSIX", "latin1"})
  void aLocalFolderMayHaveAnAccentInAnyLocale(String locale) throws Exception {
    // One Latin-1 letter beside ASCII is all that this locale needs.
    String charmap =
        "{ printf '<code_set_name> ISO-8859-1\\n<escape_char> /\\nCHARMAP\\n';"
            + " for n in {0..255}; do printf '<U%04X> /x%02x\\n' $n $n; done; echo END CHARMAP; } > map";
    String latin1 =
        charmap
            + " && printf 'LC_CTYPE\\nEND LC_CTYPE\\n' > source"
            + " && { localedef -c -f ./map -i ./source ./latin1 2> /dev/null; export LOCPATH=$PWD; }";
    new ChildJvm()
        .after((locale.equals("latin1") ? latin1 : "true") + " && export LC_ALL=" + locale)
        .run(() -> {
          if (locale.equals("latin1")) {
            assertThat(System.getProperty("sun.jnu.encoding")).isEqualTo("ISO-8859-1");
          }
          File folder = new File("donn\u00e9es").getAbsoluteFile();
          try (MapRun run = new MapRun(Confs.SPILLWAY, wordJob(2), 0, folder)) {
            words(SPILLING, 2).emit(run);
            run.collector.flush();
            assertThat(run.files())
                .extracting(File::getName)
                .containsOnly("file.out", "file.out.index");
          }
        });
  }

  @Test
  void aLocalFolderMayHaveAnyName(@TempDir File folder) throws Exception {
    File odd = new File(folder, "two words+$x");
    try (MapRun run = new MapRun(Confs.SPILLWAY, wordJob(2), 0, odd)) {
      words(SPILLING, 2).emit(run);
      run.collector.flush();
      assertThat(run.files()).extracting(File::getName).containsOnly("file.out", "file.out.index");
    }
  }

  private static JobConf compressingJob() {
    JobConf conf = blobJob(2);
    conf.setMapOutputCompressorClass(SnappyCodec.class);
    conf.setInt(MRJobConfig.IO_SORT_MB, 10);
    return conf;
  }

  private static MapRun onThreeDisks(JobConf conf) throws Exception {
    File[] folders =
        Stream.of("a", "b", "c")
            .map(disk -> new File(disk, "local").getAbsoluteFile())
            .toArray(File[]::new);
    return new MapRun(Confs.SPILLWAY, conf, 0, folders);
  }

  private static void assertWriteFails(JobConf conf, Records records, String file)
      throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      assertThatThrownBy(() -> run.finish(records))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll(file, "File too large");
      run.collector.close();
      run.assertNothingLeft();
    }
  }

  private static void limitDescriptorsTo(int count) throws Exception {
    limit("--nofile=" + count);
  }

  private static void limit(String option) throws Exception {
    String pid = new File("/proc/self").getCanonicalFile().getName();
    assertThat(new ProcessBuilder("prlimit", "--pid", pid, option).start().waitFor()).isZero();
  }
}
