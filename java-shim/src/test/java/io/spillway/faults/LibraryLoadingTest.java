package io.spillway.faults;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Differential.assertSameRecords;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.bridge.NativeLibrary;
import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.Fallbacks;
import io.spillway.testing.MapRun;
import io.spillway.testing.Model;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibraryLoadingTest {
  @TempDir File folder;

  @ParameterizedTest
  @ValueSource(strings = {"noexec", "ro"})
  void anUnusableTemporaryFolderLoadsElsewhereOrFallsBack(String mountOption) throws Exception {
    new ChildJvm()
        .afterMounting("mkdir unusable && mount -t tmpfs -o " + mountOption + " none unusable")
        .options("-Djava.io.tmpdir=unusable")
        .run(() -> {
          JobConf conf = wordJob(2);
          conf.set(Confs.MODE, "auto");
          File local = new File("local").getAbsoluteFile();
          try (MapRun run = new MapRun(Confs.SPILLWAY, conf, 0, local)) {
            Outcome outcome = new Outcome(run, words(1000, 2));
            assertSameRecords(outcome.partitions, new Model(conf, words(1000, 2)).partitions);
            if (outcome.counter("NATIVE_TASKS") == 0) {
              assertThat(run.log.containing(Fallbacks.LOG_LINE))
                  .singleElement()
                  .asString()
                  .contains("unusable");
            }
          }
        });
  }

  @Test
  void everyTaskLogsWhyACorruptLibraryDidNotLoad() throws Exception {
    assertEveryTaskFallsBack(new byte[4096], "invalid ELF header");
  }

  @Test
  void everyTaskLogsWhyAnotherProjectsLibraryDidNotLink() throws Exception {
    File other =
        FileUtils.listFiles(new File(System.getProperty("java.home")), new String[] {"so"}, true)
            .stream()
            .filter(library -> library.getName().equals("libj2pcsc.so"))
            .findAny()
            .get();
    assertEveryTaskFallsBack(Files.readAllBytes(other.toPath()), "UnsatisfiedLinkError");
  }

  @Test
  void aLibraryOfTheSameVersionFromOtherSourcesIsNotUsed() throws Exception {
    String platform = "linux-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    URL bundled =
        NativeLibrary.class.getResource("/io/spillway/native/" + platform + "/libspillway.so");
    String build = NativeLibrary.build();
    String other = build.substring(0, build.length() - 4) + "else";
    assertEveryTaskFallsBack(
        IOUtils.toString(bundled, ISO_8859_1).replace(build, other).getBytes(ISO_8859_1), other);
  }

  @Test
  void loadingLeavesNoTemporaryFile() throws Exception {
    new ChildJvm()
        .options("-Djava.io.tmpdir=" + folder)
        .run(() -> assertAsModel(wordJob(2), words(10, 2)));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void twoClassLoadersRunTasksAtOnce() throws Exception {
    URL ours = Class.forName(Confs.SPILLWAY).getProtectionDomain().getCodeSource().getLocation();
    List<FutureTask<Class<?>>> tasks = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      JobConf conf = wordJob(2);
      conf.setClassLoader(
          new ApplicationClassLoader(new URL[] {ours}, getClass().getClassLoader(), null));
      FutureTask<Class<?>> task =
          new FutureTask<>(() -> {
            try (MapRun run = MapRun.spillway(conf)) {
              Records records = words(SPILLING, 2);
              assertMatchesModel(conf, Outcome.ofSpillway(run, records), records);
              return run.collector.getClass();
            }
          });
      new Thread(task).start();
      tasks.add(task);
    }
    assertThat(tasks.get(0).get()).isNotSameAs(tasks.get(1).get());
  }

  private void assertEveryTaskFallsBack(byte[] library, String reason) throws Exception {
    for (String platform : Arrays.asList("linux-x86_64", "linux-aarch64")) {
      FileUtils.writeByteArrayToFile(
          new File(folder, "io/spillway/native/" + platform + "/libspillway.so"), library);
    }
    new ChildJvm()
        .firstOnClassPath(folder)
        .run(() -> {
          Fallbacks.assertUsesStock(wordJob(2), 0, reason);
          Fallbacks.assertUsesStockUnlessStrict(wordJob(2), reason);
        });
  }
}
