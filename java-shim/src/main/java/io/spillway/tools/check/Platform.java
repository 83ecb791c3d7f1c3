package io.spillway.tools.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.spillway.bridge.NativeLibrary;
import io.spillway.tools.cli.OwnJar;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.util.NativeCodeLoader;
import org.apache.hadoop.util.VersionInfo;

/** Describes what this JVM runs on. */
final class Platform {
  private static final String UNKNOWN = "unknown";

  private Platform() {}

  static void describe(Findings findings) throws IOException {
    findings.add("Spillway", NativeLibrary.build() + jar());
    findings.add(
        "Hadoop",
        VersionInfo.getVersion()
            + (NativeCodeLoader.isNativeCodeLoaded() ? ", with" : ", without")
            + " libhadoop");
    findings.add(
        "Java", System.getProperty("java.version") + ", " + System.getProperty("java.vm.name"));
    String model = search("/proc/cpuinfo", "model name\\s*: (.*)");
    findings.add(
        "CPU",
        System.getProperty("os.name")
            + " on "
            + System.getProperty("os.arch")
            + (model.equals(UNKNOWN) ? "" : ", " + model));
    // The copy that this process has loaded, which need not be the system's.
    String libc = search("/proc/self/maps", "(?m) (/.*/libc(-[0-9.]+)?\\.so[.0-9]*)$");
    findings.add(
        "glibc", libc.equals(UNKNOWN) ? libc : search(libc, "release version (\\d+\\.\\d+)"));
  }

  private static String jar() throws IOException {
    String path = OwnJar.path();
    if (path == null) {
      return "";
    }
    // YARN links a job's jars into the container's working folder.
    File link = new File(new File(path).getName());
    boolean shipped =
        ClusterCheck.isInContainer()
            && link.getCanonicalPath().equals(new File(path).getCanonicalPath());
    return shipped ? ", sent with the job" : ", in " + path;
  }

  /** The pattern's first group in a file. */
  private static String search(String file, String pattern) {
    try {
      String text = new String(Files.readAllBytes(Paths.get(file)), ISO_8859_1);
      Matcher match = Pattern.compile(pattern).matcher(text);
      return match.find() ? match.group(1) : UNKNOWN;
    } catch (IOException e) {
      return UNKNOWN;
    }
  }
}
