package io.spillway.tools.diff;

import io.spillway.tools.cli.Texts;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;

/**
 * The files of one output whose names the other lacks. If both outputs have some, the job generates
 * names. Such files cannot be paired, but together the readable ones must hold the same records.
 */
final class LoneFiles {
  private final SortedMap<String, FileStatus> files;
  private final Configuration conf;
  private long records;
  private long hashes;
  private boolean binary;

  LoneFiles(SortedMap<String, FileStatus> own, Map<String, FileStatus> other, Configuration conf) {
    this.conf = conf;
    files = new TreeMap<>(own);
    files.keySet().removeAll(other.keySet());
  }

  boolean isEmpty() {
    return files.isEmpty();
  }

  /** Valid after {@link #differenceFrom}. */
  boolean hasBinary() {
    return binary;
  }

  String firstName() {
    return files.firstKey();
  }

  /** Null unless the two sides certainly differ. */
  Difference differenceFrom(LoneFiles other) throws IOException {
    if (isEmpty() != other.isEmpty()) {
      return new Difference((isEmpty() ? other : this).firstName(), 0, size(), other.size());
    }
    read();
    other.read();
    if (binary == other.binary && hashes == other.hashes) {
      return null;
    }
    return new Difference(
        "the files whose names differ hold other records", 0, contents(), other.contents());
  }

  private String size() {
    return isEmpty() ? null : "a file of " + files.get(firstName()).getLen() + " bytes";
  }

  private String contents() {
    return Texts.count(records, "record")
        + " in "
        + Texts.count(files.size(), "file")
        + ", such as "
        + firstName();
  }

  private void read() throws IOException {
    for (Map.Entry<String, FileStatus> file : files.entrySet()) {
      try (Records in = Records.open(file.getValue().getPath(), conf)) {
        binary |= in.binary;
        while (!in.binary && in.next()) {
          hashes += in.hash;
          records++;
        }
      } catch (IOException e) {
        throw new IOException("cannot read " + file.getKey(), e);
      }
    }
  }
}
