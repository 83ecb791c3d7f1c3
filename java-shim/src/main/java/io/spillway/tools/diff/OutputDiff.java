package io.spillway.tools.diff;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapFile;

/** Compares two output folders file by file, several files at a time. */
public final class OutputDiff {
  private static final int MOST_THREADS = 8;

  public Verdict verdict = Verdict.IDENTICAL;
  public int files;
  public long bytes;

  /** The first difference in the first file that has the output's verdict. */
  public Difference first;

  /** When different: a record that one side's file holds more often than the other's. */
  public Difference unmatched;

  /** When reordered: whether more changed than the order of records with equal keys. */
  public boolean keysMoved;

  /** When different: whether the same records are only spread otherwise over the files. */
  public boolean movedBetweenFiles;

  /** Why some files that differ are left out of the verdict; null if none is. */
  public String incomparable;

  /** Whether some of those are binary, so that not even their records taken together are known. */
  public transient boolean unread;

  /** Whether neither side has any record, as when the reducers write elsewhere. */
  public transient boolean empty;

  private OutputDiff() {}

  /** Tells {@code progress} the percentage of files done. */
  public static OutputDiff of(Path expected, Path actual, Configuration conf, IntConsumer progress)
      throws IOException, InterruptedException {
    SortedMap<String, FileStatus> left = dataFiles(expected, conf);
    SortedMap<String, FileStatus> right = dataFiles(actual, conf);
    OutputDiff diff = new OutputDiff();
    diff.files = left.size();
    diff.bytes = left.values().stream().mapToLong(FileStatus::getLen).sum();
    LoneFiles leftOnly = new LoneFiles(left, right, conf);
    LoneFiles rightOnly = new LoneFiles(right, left, conf);
    diff.first = leftOnly.differenceFrom(rightOnly);
    if (diff.first != null) {
      diff.verdict = Verdict.DIFFERENT;
      return diff;
    }
    diff.empty = !anyHasRecords(left, conf) && !anyHasRecords(right, conf);
    if (diff.empty) {
      diff.incomparable = "they hold no record";
      return diff;
    }
    if (!leftOnly.isEmpty()) {
      diff.unread = leftOnly.hasBinary();
      diff.incomparable =
          "their names differ from run to run, as with "
              + leftOnly.firstName()
              + " and "
              + rightOnly.firstName();
    }
    left.keySet().retainAll(right.keySet());
    List<FilePair> pairs = new ArrayList<>();
    left.forEach((name, file) -> pairs.add(new FilePair(name, file, right.get(name), conf)));
    compareAll(pairs, progress);
    diff.summarize(pairs);
    return diff;
  }

  private static boolean anyHasRecords(Map<String, FileStatus> files, Configuration conf) {
    for (FileStatus file : files.values()) {
      try (Records records = Records.open(file.getPath(), conf)) {
        if (records.next()) {
          return true;
        }
      } catch (IOException | RuntimeException | LinkageError e) {
        // It holds something, then. Two files with equal bytes need not be readable.
        return true;
      }
    }
    return false;
  }

  private static void compareAll(List<FilePair> pairs, IntConsumer progress)
      throws IOException, InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors()));
    int done = 0;
    try {
      List<Future<FilePair>> results = new ArrayList<>();
      pairs.forEach(pair -> results.add(threads.submit(pair::compare)));
      for (; done < results.size(); done++) {
        progress.accept((int) (100L * done / results.size()));
        results.get(done).get();
      }
    } catch (ExecutionException e) {
      throw new IOException("cannot read " + pairs.get(done).name, e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }

  private void summarize(List<FilePair> pairs) throws IOException {
    FilePair worst = null;
    long balance = 0;
    for (FilePair pair : pairs) {
      balance += pair.balance;
      unread |= pair.unreadable;
      if (pair.unreadable && incomparable == null) {
        incomparable =
            pair.name + " holds other bytes, in a binary format that compare cannot read";
      }
      if (pair.verdict().compareTo(verdict) > 0) {
        verdict = pair.verdict();
        first = pair.first;
        worst = pair;
      }
    }
    keysMoved = verdict == Verdict.REORDERED && pairs.stream().anyMatch(pair -> pair.keysMoved);
    if (verdict == Verdict.DIFFERENT) {
      movedBetweenFiles = balance == 0;
      unmatched = worst.unmatchedRecord();
    }
  }

  /** The files that a later job would read, by their path below {@code root}. */
  public static SortedMap<String, FileStatus> dataFiles(Path root, Configuration conf)
      throws IOException {
    SortedMap<String, FileStatus> files = new TreeMap<>();
    FileSystem fs = root.getFileSystem(conf);
    if (fs.exists(root)) {
      FileStatus status = fs.getFileStatus(root);
      if (status.isFile()) {
        files.put("the output", status);
      } else {
        addDataFiles(fs, root, "", files);
      }
    }
    return files;
  }

  private static void addDataFiles(
      FileSystem fs, Path folder, String prefix, Map<String, FileStatus> files) throws IOException {
    for (FileStatus child : fs.listStatus(folder)) {
      String name = child.getPath().getName();
      if (name.startsWith("_") || name.startsWith(".")) {
        continue;
      }
      if (child.isDirectory()) {
        addDataFiles(fs, child.getPath(), prefix + name + "/", files);
      } else {
        files.put(prefix + name, child);
      }
    }
    // A MapFile's index holds byte offsets, which move with the order of equal keys.
    if (files.containsKey(prefix + MapFile.DATA_FILE_NAME)) {
      files.remove(prefix + MapFile.INDEX_FILE_NAME);
    }
  }
}
