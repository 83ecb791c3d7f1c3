package io.spillway.tools.probe;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/** What one reducer received, in at most 40 KB however much that was. */
public final class Receipt {
  private static final int MOST_MARKS = 256;
  private static final int MOST_KEY_BYTES = 128;

  /** Odd, so that multiplying loses nothing, and with its bits well mixed. */
  private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

  /** The start of a group. Marks tell roughly where two receipts part. */
  public static final class Mark {
    /** The hash of all groups before this one. */
    public final long before;

    /** The group's first key, or the start of a long one. */
    public final byte[] key;

    Mark(long before, byte[] key) {
      this.before = before;
      this.key = key;
    }
  }

  public String keyClass;
  public long records;
  public long groups;

  /** The hash of the records in their order. */
  public long recordsHash;

  /** The hash of the groups in their order, each as a bag. */
  public long groupsHash;

  /** A power of two: there is a mark at each multiple of this many groups. */
  private long stride = 1;

  private final List<Mark> marks = new ArrayList<>();

  /** Extends the hash of a sequence by one member. */
  static long chain(long earlier, long member) {
    return (Long.rotateLeft(earlier, 29) ^ member) * MULTIPLIER;
  }

  void addRecord(long hash) {
    records++;
    recordsHash = chain(recordsHash, hash);
  }

  void startGroup(BytesWritable key) {
    if ((groups & (stride - 1)) != 0) {
      return;
    }
    if (marks.size() == MOST_MARKS) {
      for (int i = 0; i < MOST_MARKS / 2; i++) {
        marks.set(i, marks.get(2 * i));
      }
      marks.subList(MOST_MARKS / 2, MOST_MARKS).clear();
      stride *= 2;
    }
    int length = Math.min(key.getLength(), MOST_KEY_BYTES);
    marks.add(new Mark(groupsHash, Arrays.copyOf(key.getBytes(), length)));
  }

  void endGroup(long hash) {
    groups++;
    groupsHash = chain(groupsHash, hash);
  }

  public long stride() {
    return stride;
  }

  /** Takes a multiple of the stride. Null if there are not that many groups. */
  public Mark markAt(long group) {
    return group < groups ? marks.get((int) (group / stride)) : null;
  }

  /** Any attempt of a task may leave the receipt, but none leaves half of one. */
  public void save(Path folder, TaskAttemptID attempt, Configuration conf) throws IOException {
    Path file = path(folder, attempt.getJobID().toString(), attempt.getTaskID().getId());
    Path draft = file.suffix("." + attempt.getId());
    FileSystem fs = folder.getFileSystem(conf);
    try (DataOutputStream out = fs.create(draft)) {
      out.writeUTF(keyClass);
      for (long number : new long[] {records, groups, recordsHash, groupsHash, stride}) {
        out.writeLong(number);
      }
      for (Mark mark : marks) {
        out.writeLong(mark.before);
        WritableUtils.writeVInt(out, mark.key.length);
        out.write(mark.key);
      }
    }
    fs.rename(draft, file);
  }

  /** Null if that reducer left none. */
  public static Receipt load(Path folder, String job, int reducer, Configuration conf)
      throws IOException {
    try (DataInputStream in = folder.getFileSystem(conf).open(path(folder, job, reducer))) {
      Receipt receipt = new Receipt();
      receipt.keyClass = in.readUTF();
      receipt.records = in.readLong();
      receipt.groups = in.readLong();
      receipt.recordsHash = in.readLong();
      receipt.groupsHash = in.readLong();
      receipt.stride = in.readLong();
      for (long group = 0; group < receipt.groups; group += receipt.stride) {
        Mark mark = new Mark(in.readLong(), new byte[WritableUtils.readVInt(in)]);
        in.readFully(mark.key);
        receipt.marks.add(mark);
      }
      return receipt;
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  private static Path path(Path folder, String job, int reducer) {
    return new Path(folder, job + "/" + reducer);
  }
}
