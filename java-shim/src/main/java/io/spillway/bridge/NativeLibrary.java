package io.spillway.bridge;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import org.apache.hadoop.io.IOUtils;

/** Loads {@code libspillway.so}: from the library path if it is there, or else from the jar. */
public final class NativeLibrary {
  private static final String RESOURCES = "/io/spillway/native/";
  private static final String FILE = "libspillway.so";

  private static String origin;
  private static String failure;

  private NativeLibrary() {}

  /**
   * Tries only once for each class loader.
   *
   * @return where the library came from
   * @throws IOException with the real cause, each time
   */
  public static synchronized String load() throws IOException {
    if (origin == null && failure == null) {
      try {
        String found = loadInstalled() ? "the library path" : loadBundled();
        String build = Native.build();
        if (!build.equals(build())) {
          throw new IOException(
              "the one from " + found + " is build " + build + " but the jar is " + build());
        }
        origin = found;
      } catch (UnsatisfiedLinkError e) {
        failure =
            "cannot load " + FILE + ": the one that was found is not of this jar's build: " + e;
      } catch (IOException | LinkageError | SecurityException e) {
        failure = "cannot load " + FILE + ": " + (e instanceof IOException ? e.getMessage() : e);
      }
    }
    if (failure != null) {
      throw new IOException(failure);
    }
    return origin;
  }

  /** The version of the library that this jar was built with, and a hash of its sources. */
  public static String build() throws IOException {
    try (InputStream in = NativeLibrary.class.getResourceAsStream(RESOURCES + "build.txt")) {
      if (in == null) {
        throw new IOException("the jar was packed without a library");
      }
      ByteArrayOutputStream name = new ByteArrayOutputStream();
      IOUtils.copyBytes(in, name, 64);
      return name.toString("US-ASCII").trim();
    }
  }

  private static boolean loadInstalled() {
    try {
      System.loadLibrary("spillway");
      return true;
    } catch (UnsatisfiedLinkError e) {
      // The message names the file only if there is one.
      if (String.valueOf(e.getMessage()).contains(FILE)) {
        Native.LOG.warn("Spillway is passing over the installed library: {}", e.getMessage());
      }
      return false;
    }
  }

  private static String loadBundled() throws IOException {
    String arch = System.getProperty("os.arch");
    String platform =
        System.getProperty("os.name").toLowerCase(Locale.ROOT)
            + "-"
            + (arch.equals("amd64") ? "x86_64" : arch);
    String problems = "";
    // Any of these may be read-only or mounted noexec.
    String[] folders = {
      System.getProperty("java.io.tmpdir"), System.getProperty("user.dir"), "/dev/shm"
    };
    for (String folder : folders) {
      InputStream library =
          NativeLibrary.class.getResourceAsStream(RESOURCES + platform + "/" + FILE);
      if (library == null) {
        throw new IOException("the jar has none for " + platform);
      }
      try {
        loadCopy(library, folder);
        return "the jar";
      } catch (IOException | UnsatisfiedLinkError e) {
        problems += (problems.isEmpty() ? "" : "; ") + "in " + folder + ", " + e;
      } finally {
        library.close();
      }
    }
    throw new IOException(problems);
  }

  /** The JVM binds a file to one class loader, so each loader needs a copy of its own. */
  private static void loadCopy(InputStream library, String parent) throws IOException {
    // Files.createTempDirectory would spend longer on seeding SecureRandom than a small task takes.
    String name = "spillway-" + System.nanoTime() + "-" + NativeLibrary.class.hashCode();
    File folder = new File(parent, name).getAbsoluteFile();
    Files.createDirectory(
        folder.toPath(),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    File file = new File(folder, FILE);
    try {
      try (OutputStream out = new FileOutputStream(file)) {
        IOUtils.copyBytes(library, out, 1 << 16);
      }
      System.load(file.getPath());
    } finally {
      file.delete();
      folder.delete();
    }
  }
}
