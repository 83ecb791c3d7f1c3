package io.spillway.tools;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.bridge.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
  @TempDir Path libraryPath;

  @Test
  void describesThePlatformAndTriesEachCodec() throws IOException {
    ToolRun run = new ToolRun("check");

    assertThat(run.status).as("%s", run).isZero();
    assertThat(run.out)
        .contains(VersionInfo.getVersion(), System.getProperty("java.version"), "from the jar")
        .containsPattern("glibc +2\\.\\d+")
        .containsPattern("ZStandardCodec +(ok|skipped: .*cannot be read here)");
    for (String subject :
        new String[] {
          "SnappyCodec", "Lz4Codec", "DefaultCodec", "GzipCodec", "BZip2Codec", "Encryption"
        }) {
      assertThat(run.out).containsPattern(subject + " +ok");
    }
  }

  /** Cannot read what it writes. */
  public static final class BrokenCodec extends DefaultCodec {
    @Override
    public CompressionInputStream createInputStream(InputStream in, Decompressor decompressor)
        throws IOException {
      in.read();
      return super.createInputStream(in, decompressor);
    }
  }

  @Test
  void failsIfTheSitesOwnCodecDoesNotRoundTrip() throws IOException {
    ToolRun run =
        new ToolRun(
            "check",
            "-Dmapreduce.map.output.compress=true",
            "-Dmapreduce.map.output.compress.codec=" + BrokenCodec.class.getName());

    assertThat(run.status).isEqualTo(1);
    assertThat(run.out).containsPattern("BrokenCodec +FAILED: spillway.verify failed");
  }

  @Test
  void failsIfTheSiteEncryptsInAWayThatLeavesEveryTaskToStock() throws IOException {
    String suite = "-Dhadoop.security.crypto.cipher.suite=SM4/CTR/NoPadding";
    assertThat(new ToolRun("check", suite).out).containsPattern("Encryption +skipped");

    ToolRun run = new ToolRun("check", suite, "-Dmapreduce.job.encrypted-intermediate-data=true");
    assertThat(run.status).isEqualTo(1);
    assertThat(run.out).containsPattern("Encryption +FAILED: the cipher suite");
  }

  @Test
  void anInstalledLibraryIsPreferred() throws Exception {
    assertThat(checkWithInstalled(bundledLibrary(), 0)).contains("loaded from the library path");
  }

  @Test
  void anInstalledLibraryOfAnotherBuildIsCaught() throws Exception {
    String other = NativeLibrary.build().replaceAll("\\d", "9");
    assertThat(checkWithInstalled(bundledLibrary().replace(NativeLibrary.build(), other), 1))
        .contains("is build " + other + " but the jar is " + NativeLibrary.build())
        .doesNotContain("\tat ");
  }

  private static String bundledLibrary() throws IOException {
    String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
    return IOUtils.toString(
        NativeLibrary.class.getResource("/io/spillway/native/linux-" + arch + "/libspillway.so"),
        ISO_8859_1);
  }

  /** In a new JVM, since this one loads the library only once. */
  private String checkWithInstalled(String library, int expectedStatus) throws Exception {
    Files.write(libraryPath.resolve("libspillway.so"), library.getBytes(ISO_8859_1));
    ProcessBuilder java =
        new ProcessBuilder(
            Paths.get(System.getProperty("java.home"), "bin", "java").toString(),
            "-Djava.library.path=" + libraryPath,
            Main.class.getName(),
            "check");
    java.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = java.redirectErrorStream(true).start();
    String output = IOUtils.toString(process.getInputStream(), UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(expectedStatus);
    return output;
  }
}
