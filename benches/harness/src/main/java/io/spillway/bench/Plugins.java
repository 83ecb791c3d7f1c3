package io.spillway.bench;

import static io.spillway.bench.Contestant.FLOOR;
import static io.spillway.bench.Contestant.NATIVETASK;
import static io.spillway.bench.Contestant.OTHER;
import static io.spillway.bench.Contestant.TUNED;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static org.apache.hadoop.mapreduce.MRConfig.SHUFFLE_CONSUMER_PLUGIN;
import static org.apache.hadoop.mapreduce.MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.apache.commons.cli.ParseException;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The jars, libraries and settings that make a task run under each contestant. */
final class Plugins {
  private static final String NATIVE_TASK = "org.apache.hadoop.mapred.nativetask.";
  private static final String SHUFFLE = "io.spillway.NativeShuffle";

  private final Path nativeTaskJar;
  private final Path nativeTaskLibrary;
  private final Path libhadoop;
  private final Path otherJar;
  private final boolean otherShuffles;

  /** Each argument is what the user gave, or null. */
  Plugins(String nativeTaskFolder, String libhadoopFolder, String otherJar)
      throws IOException, ParseException {
    nativeTaskJar = find(nativeTaskFolder, "hadoop-mapreduce-client-nativetask-[0-9.]+jar");
    nativeTaskLibrary = find(nativeTaskFolder, "libnativetask.so");
    libhadoop = find(libhadoopFolder, "libhadoop.so");
    this.otherJar = otherJar == null ? null : Paths.get(otherJar).toAbsolutePath();
    otherShuffles = otherJar != null && hasShuffle(this.otherJar);
  }

  boolean canRun(Contestant contestant) {
    return (contestant != NATIVETASK && contestant != OTHER) || jar(contestant) != null;
  }

  /** Whether the contestant replaces the reducer's merge with Spillway's. */
  boolean shuffles(Contestant contestant) {
    return contestant == OTHER ? otherShuffles : contestant == Contestant.SPILLWAY;
  }

  boolean hasLibhadoop() {
    return libhadoop != null;
  }

  Path jar(Contestant contestant) {
    if (contestant == NATIVETASK) {
      return nativeTaskJar;
    }
    return contestant == OTHER ? otherJar : Options.ROOT.resolve("dist/spillway.jar");
  }

  List<String> libraryFlags(Contestant contestant) {
    List<String> folders = new ArrayList<>();
    if (libhadoop != null) {
      folders.add(libhadoop.getParent().toString());
    }
    if (contestant == NATIVETASK) {
      folders.add(nativeTaskLibrary.getParent().toString());
    }
    return folders.isEmpty()
        ? emptyList()
        : singletonList("-Djava.library.path=" + String.join(File.pathSeparator, folders));
  }

  Map<String, String> settings(Kind kind, Contestant contestant) {
    Map<String, String> settings = new LinkedHashMap<>();
    if (contestant.usesSpillway()) {
      settings.put(MAP_OUTPUT_COLLECTOR_CLASS_ATTR, "io.spillway.NativeCollector");
    }
    if (shuffles(contestant) && kind != Kind.MAP) {
      settings.put(SHUFFLE_CONSUMER_PLUGIN, SHUFFLE);
    }
    if (contestant == FLOOR) {
      settings.put(MAP_OUTPUT_COLLECTOR_CLASS_ATTR, TimedMap.Discard.class.getName());
      settings.put(SHUFFLE_CONSUMER_PLUGIN, MergedRecords.class.getName());
    } else if (contestant == TUNED) {
      settings.put(MRJobConfig.REDUCE_INPUT_BUFFER_PERCENT, "1");
      settings.put(MRJobConfig.SHUFFLE_MERGE_PERCENT, "0.95");
      settings.put(MRJobConfig.IO_SORT_FACTOR, "100");
    } else if (contestant == NATIVETASK) {
      settings.put(
          MAP_OUTPUT_COLLECTOR_CLASS_ATTR, NATIVE_TASK + "NativeMapOutputCollectorDelegator");
      settings.put("nativetask.output.manager", NATIVE_TASK + "util.LocalJobOutputFiles");
    }
    return settings;
  }

  private static boolean hasShuffle(Path jar) throws ParseException {
    try (ZipFile entries = new ZipFile(jar.toFile())) {
      return entries.getEntry(SHUFFLE.replace('.', '/') + ".class") != null;
    } catch (IOException e) {
      throw new ParseException("Cannot read the jar " + jar + ": " + e);
    }
  }

  private static Path find(String folder, String name) throws IOException, ParseException {
    if (folder == null) {
      return null;
    }
    if (!Files.isDirectory(Paths.get(folder))) {
      throw new ParseException("No folder " + folder);
    }
    try (Stream<Path> files = Files.walk(Paths.get(folder), FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).matches(name))
          .findFirst()
          .orElseThrow(() -> new ParseException("No file like " + name + " under " + folder))
          .toAbsolutePath();
    }
  }
}
