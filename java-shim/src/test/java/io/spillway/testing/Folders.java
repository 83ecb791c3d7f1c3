package io.spillway.testing;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** Looks into folders that a running task is changing. */
public final class Folders {
  private Folders() {}

  /** Unlike Files.walk, this tolerates files that vanish meanwhile. */
  public static List<File> filesIn(File... entries) {
    List<File> files = new ArrayList<>();
    for (File entry : entries) {
      File[] children = entry.listFiles();
      if (children != null) {
        files.addAll(filesIn(children));
      } else if (entry.isFile()) {
        files.add(entry);
      }
    }
    return files;
  }
}
