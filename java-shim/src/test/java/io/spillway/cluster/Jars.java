package io.spillway.cluster;

import static java.util.Collections.singletonMap;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Finds and makes the jars that other JVMs need. */
public final class Jars {
  private Jars() {}

  /** The jar as users get it. */
  public static Path spillway() throws IOException {
    Path jar = Paths.get(System.getProperty("spillway.root", ".."), "dist/spillway.jar");
    if (!Files.exists(jar)) {
      throw new IOException("There is no " + jar + ": run scripts/build");
    }
    return jar.toRealPath();
  }

  /** The jar or folder that a class came from. */
  public static Path location(Class<?> type) throws IOException {
    try {
      return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  /** This JVM's libraries: Hadoop's and the tests', without the project's own classes. */
  static List<String> onClassPath() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(".jar"))
        .collect(toList());
  }

  /** Puts Spillway's jar in the {@code lib} folder of a jar or zip file, which may be new. */
  static Path addSpillway(Path archive) throws IOException {
    URI uri = URI.create("jar:" + archive.toUri());
    try (FileSystem zip = FileSystems.newFileSystem(uri, singletonMap("create", "true"))) {
      Files.copy(spillway(), Files.createDirectory(zip.getPath("lib")).resolve("spillway.jar"));
    }
    return archive;
  }

  /** Writes a jar of some classes of this package and the classes inside them. */
  static Path write(Path jar, Manifest manifest, Class<?>... types) throws IOException {
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    Path classes = location(types[0]);
    String names = Arrays.stream(types).map(Class::getSimpleName).collect(joining(",", "{", "}"));
    Path folder = classes.resolve(types[0].getPackage().getName().replace('.', '/'));
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        DirectoryStream<Path> files = Files.newDirectoryStream(folder, names + "{,$*}.class")) {
      for (Path file : files) {
        out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
        Files.copy(file, out);
      }
    }
    return jar;
  }
}
