package io.spillway.tools.compare;

import io.spillway.tools.cli.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** Two new folders, for outputs and for logs. Compare moves and deletes nothing outside them. */
final class Workspace {
  private static final String PREFIX = "spillway-compare-";

  private static final String OUT = "out";

  private final FileSystem fs;
  private final Path outputs;

  /** Holds what the current run writes: its output, and whatever its driver names after that. */
  private final Path current;

  private final java.nio.file.Path logs;
  private final boolean needsScheme;

  /** Makes the folder for outputs inside {@code parent}, or in a default place if that is null. */
  Workspace(String parent, Configuration conf) throws IOException, ToolException {
    Path base = parent == null ? defaultParent(conf) : new Path(parent);
    fs = base.getFileSystem(conf);
    // The file system is shared, and its own settings are those of whoever asked for it first.
    needsScheme = !isLocal(fs) || !"file".equals(FileSystem.getDefaultUri(conf).getScheme());
    outputs = fs.makeQualified(new Path(base, PREFIX + UUID.randomUUID()));
    current = new Path(outputs, "current");
    try {
      if (!fs.mkdirs(outputs)) {
        throw new IOException("mkdirs failed");
      }
      if (isLocal(fs)) {
        // The temporary folder is shared, and outputs are the user's data.
        fs.setPermission(outputs, new FsPermission((short) 0700));
      }
    } catch (IOException e) {
      throw new ToolException(
          "cannot make a folder in " + base + "; choose another with --work", e);
    }
    logs = Files.createTempDirectory(PREFIX + "logs-");
  }

  private static Path defaultParent(Configuration conf) throws IOException {
    FileSystem fs = FileSystem.get(conf);
    return isLocal(fs) ? new Path(System.getProperty("java.io.tmpdir")) : fs.getHomeDirectory();
  }

  private static boolean isLocal(FileSystem fs) {
    return "file".equals(fs.getUri().getScheme());
  }

  RunFolder runFolder(String run) throws IOException {
    return new RunFolder(Files.createDirectory(logs.resolve(run)));
  }

  /**
   * Returns the output folder to give the driver. It is the same for every run, since a job's
   * output may mention its own path. A local one has no scheme where it can do without, for drivers
   * that hand it to {@code java.io}.
   */
  String startRun() throws IOException {
    fs.mkdirs(current);
    Path output = new Path(current, OUT);
    return needsScheme ? output.toString() : output.toUri().getPath();
  }

  /** Moves what the last run wrote out of the next one's way, with siblings such as "out_tmp". */
  void setAside(String run) throws IOException {
    FileStatus[] written = fs.listStatus(current);
    boolean alone = written.length == 1 && written[0].getPath().getName().equals(OUT);
    Path source = alone ? written[0].getPath() : current;
    if (!fs.rename(source, output(run))) {
      throw new IOException("cannot rename " + source + " to " + output(run));
    }
  }

  Path output(String run) {
    return new Path(outputs, run);
  }

  Path receipts(String run) {
    return new Path(outputs, "receipts/" + run);
  }

  void deleteOutput(String run) throws IOException {
    fs.delete(output(run), true);
  }

  /** Whether a job's output folder lies where the placeholder points. */
  boolean holds(String folder) {
    String root = current.toUri().getPath();
    return folder != null && (new Path(folder).toUri().getPath() + "/").startsWith(root + "/");
  }

  void delete() throws IOException {
    fs.delete(outputs, true);
    FileUtil.fullyDelete(logs.toFile());
  }

  /** Tells the user where everything is, after dropping the outputs' folder if it is empty. */
  String keep() throws IOException {
    deleteIfEmpty(current);
    deleteIfEmpty(outputs);
    String kept = fs.exists(outputs) ? "Outputs are kept in " + outputs + "\n" : "";
    return kept + "Logs are kept in " + logs;
  }

  private void deleteIfEmpty(Path folder) throws IOException {
    if (fs.exists(folder) && fs.listStatus(folder).length == 0) {
      fs.delete(folder, false);
    }
  }
}
