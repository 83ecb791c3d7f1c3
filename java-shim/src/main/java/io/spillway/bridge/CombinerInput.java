package io.spillway.bridge;

import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** One partition's IFile records, pulled from Rust a stretch at a time. */
final class CombinerInput implements RawKeyValueIterator {
  /** The most that one pull asks for. */
  private static final int STRETCH = 32 << 10;

  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();
  private byte[] bytes;
  private int position;
  private int limit;
  private long channel;

  /** The buffer, from {@link #newBuffer}, can serve one partition after another. */
  CombinerInput(long channel, byte[] buffer) {
    this.channel = channel;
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
    if (position == limit && !pull(1)) {
      return false;
    }
    int keyLength = readLength();
    int valueLength = readLength();
    require(keyLength + valueLength);
    key.reset(bytes, position, keyLength);
    value.reset(bytes, position + keyLength, valueLength);
    position += keyLength + valueLength;
    return true;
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
    return key;
  }

  @Override
  public DataInputBuffer getValue() {
    return value;
  }

  @Override
  public Progress getProgress() {
    return null;
  }

  @Override
  public void close() {}
}
