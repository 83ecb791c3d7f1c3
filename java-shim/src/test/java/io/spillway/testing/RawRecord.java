package io.spillway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.util.StringUtils;

/** A serialized key and value. */
public final class RawRecord {
  static final Comparator<RawRecord> BY_KEY_BYTES = (a, b) -> compare(a.key, b.key);
  static final Comparator<RawRecord> BY_BYTES =
      BY_KEY_BYTES.thenComparing((a, b) -> compare(a.value, b.value));

  private static final int BYTES_SHOWN = 40;

  public final byte[] key;
  public final byte[] value;

  RawRecord(byte[] key, byte[] value) {
    this.key = key;
    this.value = value;
  }

  public <T extends Writable> T readKey(T into) {
    return read(key, into);
  }

  public <T extends Writable> T readValue(T into) {
    return read(value, into);
  }

  public int compareKeys(RawComparator<?> comparator, RawRecord other) {
    return comparator.compare(key, 0, key.length, other.key, 0, other.key.length);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RawRecord && BY_BYTES.compare(this, (RawRecord) other) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(key) + Arrays.hashCode(value);
  }

  @Override
  public String toString() {
    return hex(key) + " -> " + hex(value);
  }

  private static String hex(byte[] bytes) {
    String start = StringUtils.byteToHexString(bytes, 0, Math.min(bytes.length, BYTES_SHOWN));
    return start + " (" + bytes.length + " bytes)";
  }

  private static int compare(byte[] a, byte[] b) {
    return WritableComparator.compareBytes(a, 0, a.length, b, 0, b.length);
  }

  private static <T extends Writable> T read(byte[] bytes, T into) {
    DataInputBuffer in = new DataInputBuffer();
    in.reset(bytes, bytes.length);
    try {
      into.readFields(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return into;
  }
}
