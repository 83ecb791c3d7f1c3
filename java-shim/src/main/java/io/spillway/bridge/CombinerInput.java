package io.spillway.bridge;

import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/**
 * One partition's IFile records, pulled from Rust a stretch at a time. Rust marks each series of
 * records with identical keys; {@code src/combine/series.rs} has the format.
 */
final class CombinerInput implements RawKeyValueIterator {
  /** The most that one pull asks for. */
  private static final int STRETCH = 64 << 10;

  private static final byte MARK = -1;
  private static final int MARK_HEADER = 6;

  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();
  private long channel;
  private byte[] bytes;
  private int position;
  private int limit;

  /** Null unless the combiner is a proven fold. */
  private final SeriesFolding folding;

  private int keyStart;
  private int keyLength;
  private int valueStart;
  private int valueLength;

  /** The records of the current one's series, and how many of them come after it. */
  private int seriesCount = 1;

  private int seriesLeft;
  private int seriesEnd;
  private int foldStart;
  private int foldLength;

  /** The buffer, from {@link #newBuffer}, can serve one partition after another. */
  CombinerInput(long channel, byte[] buffer, SeriesFolding folding) {
    this.channel = channel;
    this.folding = folding;
    bytes = buffer;
  }

  static byte[] newBuffer() {
    return new byte[2 * STRETCH];
  }

  synchronized void end() {
    channel = 0;
  }

  @Override
  public boolean next() throws IOException {
    if (seriesLeft > 0) {
      seriesLeft--;
      readRecord();
      return true;
    }
    seriesCount = 1;
    if (position == limit && !pull(1)) {
      return false;
    }
    if (bytes[position] == MARK) {
      readMark();
    }
    readRecord();
    if (seriesLeft > 0 && folding != null && folding.isExact) {
      foldSeries();
    }
    return true;
  }

  /** Whether the next record is known to have the current one's key. */
  boolean isKeyRepeated() {
    return seriesLeft > 0;
  }

  /** Whether the previous record is too. */
  boolean isWithinSeries() {
    return seriesLeft > 0 && seriesLeft < seriesCount - 1;
  }

  int valueLength() {
    return valueLength;
  }

  /** Whether reading the current key, which is a Text, into {@code text} would change nothing. */
  boolean keyEquals(Text text) {
    int length = text.getLength();
    return length == keyLength - WritableUtils.decodeVIntSize(bytes[keyStart])
        && WritableComparator.compareBytes(
                text.getBytes(), 0, length, bytes, keyStart + keyLength - length, length)
            == 0;
  }

  /** Only for a record whose key is repeated. The commonest values are read without a stream. */
  void readValueAndAdvance(Writable into) throws IOException {
    if (into.getClass() == IntWritable.class) {
      ((IntWritable) into).set(WritableComparator.readInt(bytes, valueStart));
    } else if (into.getClass() == LongWritable.class) {
      ((LongWritable) into).set(WritableComparator.readLong(bytes, valueStart));
    } else {
      value.reset(bytes, valueStart, valueLength);
      into.readFields(value);
    }
    seriesLeft--;
    readRecord();
  }

  /** Rust delivers a mark and its series in one stretch. */
  private void readMark() {
    int length = WritableComparator.readUnsignedShort(bytes, position + 1);
    seriesCount = WritableComparator.readUnsignedShort(bytes, position + 3);
    seriesLeft = seriesCount - 1;
    foldStart = position + MARK_HEADER;
    foldLength = bytes[foldStart - 1];
    position = foldStart + foldLength;
    seriesEnd = position + length;
  }

  private void readRecord() throws IOException {
    keyLength = readLength();
    valueLength = readLength();
    require(keyLength + valueLength);
    keyStart = position;
    valueStart = keyStart + keyLength;
    position = valueStart + valueLength;
  }

  /** Lets the series' first record stand for all, if the combiner could not tell. */
  private void foldSeries() throws IOException {
    if (folding.accepts(bytes, keyStart, keyLength, seriesCount)) {
      if (foldLength > 0) {
        valueStart = foldStart;
        valueLength = foldLength;
      }
      position = seriesEnd;
      seriesLeft = 0;
    }
  }

  private int readLength() throws IOException {
    require(1);
    byte first = bytes[position];
    if (first >= 0) {
      position++;
      return first;
    }
    int size = WritableUtils.decodeVIntSize(first);
    require(size);
    position += size;
    return WritableComparator.readVInt(bytes, position - size);
  }

  private void require(int count) throws IOException {
    if (limit - position < count && !pull(count)) {
      throw new EOFException("The combiner's input ends within a record");
    }
  }

  /** Makes {@code count} bytes available, unless the input ends first. */
  private synchronized boolean pull(int count) throws IOException {
    byte[] target = count + STRETCH <= bytes.length ? bytes : new byte[count + STRETCH];
    limit -= position;
    System.arraycopy(bytes, position, target, 0, limit);
    bytes = target;
    position = 0;
    while (limit < count) {
      int pulled = channel == 0 ? 0 : Native.pull(channel, bytes, limit, STRETCH);
      if (pulled == 0) {
        return false;
      }
      limit += pulled;
    }
    return true;
  }

  @Override
  public DataInputBuffer getKey() {
    key.reset(bytes, keyStart, keyLength);
    return key;
  }

  @Override
  public DataInputBuffer getValue() throws IOException {
    if (folding != null
        && !folding.isExact
        && folding.startsGroup()
        && seriesLeft > 0
        && seriesLeft == seriesCount - 1) {
      foldSeries();
    }
    value.reset(bytes, valueStart, valueLength);
    return value;
  }

  @Override
  public Progress getProgress() {
    return null;
  }

  @Override
  public void close() {}
}
