package io.spillway;

import io.spillway.plan.RecordTypes;
import io.spillway.verify.OutputVerifier;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.Serializer;

/** Serializes records for Rust; see {@code src/batch.rs}. Not thread-safe. */
final class Batch extends OutputStream {
  private static final int MAX_RECORDS = 4096;
  private static final int SAMPLE = 64;
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  /** The commonest types are written here directly, several times faster than through a stream. */
  private static final Class<?>[] DIRECT = {
    Text.class, IntWritable.class, LongWritable.class, DoubleWritable.class, BytesWritable.class
  };

  private static final int TEXT = 0;
  private static final int INT = 1;
  private static final int LONG = 2;
  private static final int DOUBLE = 3;
  private static final int BYTES = 4;

  byte[] bytes;

  /** For each record its partition, the end of its key and its end. */
  final int[] frames = new int[3 * MAX_RECORDS];

  int count;

  private final int fullAt;
  private final DataOutputStream stream = new UnlockedStream();
  private final Serializer<Object> keySerializer;
  private final Serializer<Object> valueSerializer;
  private final int keyKind;
  private final int valueKind;
  private ByteBuffer numbers;
  private int position;

  /** The end of the last whole record. */
  private int end;

  Batch(RecordTypes types, int fullAt) throws IOException {
    this.fullAt = fullAt;
    use(new byte[2 * fullAt]);
    keySerializer = types.openSerializer(types.keyClass, stream);
    valueSerializer = types.openSerializer(types.valueClass, stream);
    keyKind = keySerializer == null ? Arrays.asList(DIRECT).indexOf(types.keyClass) : -1;
    valueKind = valueSerializer == null ? Arrays.asList(DIRECT).indexOf(types.valueClass) : -1;
  }

  /** Returns the record's size. If a serializer throws, the batch is as it was. */
  int add(Object key, Object value, int partition) throws IOException {
    int start = end;
    position = start;
    serialize(key, keyKind, keySerializer);
    int keyEnd = position;
    serialize(value, valueKind, valueSerializer);
    int frame = 3 * count++;
    frames[frame] = partition;
    frames[frame + 1] = keyEnd;
    frames[frame + 2] = position;
    end = position;
    return end - start;
  }

  boolean isFull() {
    return end >= fullAt || count == MAX_RECORDS;
  }

  void clear() {
    if (bytes.length > 64 * fullAt) {
      use(new byte[2 * fullAt]);
    }
    count = 0;
    end = 0;
  }

  /** A few keys from all over the batch; none if it is not full, as so few need no guess. */
  List<byte[]> sampleKeys() {
    List<byte[]> keys = new ArrayList<>();
    for (int record = 0; isFull() && record < count; record += 1 + count / SAMPLE) {
      int start = record == 0 ? 0 : frames[3 * record - 1];
      keys.add(Arrays.copyOfRange(bytes, start, frames[3 * record + 1]));
    }
    return keys;
  }

  void showTo(OutputVerifier verifier) {
    for (int frame = 0, start = 0; frame < 3 * count; start = frames[frame + 2], frame += 3) {
      verifier.collected(frames[frame], bytes, start, frames[frame + 1], frames[frame + 2]);
    }
  }

  private void serialize(Object object, int kind, Serializer<Object> serializer)
      throws IOException {
    if (kind == TEXT) {
      Text text = (Text) object;
      int length = text.getLength();
      if (length < 0x80) {
        write(length);
      } else {
        WritableUtils.writeVInt(stream, length);
      }
      write(text.getBytes(), 0, length);
    } else if (kind == INT) {
      writeInt(((IntWritable) object).get());
    } else if (kind == LONG) {
      writeLong(((LongWritable) object).get());
    } else if (kind == DOUBLE) {
      writeLong(Double.doubleToLongBits(((DoubleWritable) object).get()));
    } else if (kind == BYTES) {
      BytesWritable array = (BytesWritable) object;
      writeInt(array.getLength());
      write(array.getBytes(), 0, array.getLength());
    } else if (serializer == null) {
      ((Writable) object).write(stream);
    } else {
      serializer.serialize(object);
    }
  }

  private void writeInt(int number) throws IOException {
    int at = reserve(4);
    numbers.putInt(at, number);
  }

  private void writeLong(long number) throws IOException {
    int at = reserve(8);
    numbers.putLong(at, number);
  }

  @Override
  public void write(int value) throws IOException {
    int at = reserve(1);
    bytes[at] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    int at = reserve(length);
    System.arraycopy(source, offset, bytes, at, length);
  }

  /** May replace {@link #bytes}. */
  private int reserve(int length) throws IOException {
    int at = position;
    if (length > bytes.length - at) {
      grow((long) at + length);
    }
    position = at + length;
    return at;
  }

  private void grow(long needed) throws IOException {
    if (needed > MAX_ARRAY) {
      throw new IOException("A map output record is larger than 2 GB");
    }
    long size = Math.max(needed + fullAt, bytes.length * 3L / 2);
    use(Arrays.copyOf(bytes, (int) Math.min(size, MAX_ARRAY)));
  }

  private void use(byte[] array) {
    bytes = array;
    numbers = ByteBuffer.wrap(array);
  }

  /** A real {@code DataOutputStream}, since some Writables cast to one, without its locks. */
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  private final class UnlockedStream extends DataOutputStream {
    UnlockedStream() {
      super(Batch.this);
    }

    @Override
    public void write(int value) throws IOException {
      Batch.this.write(value);
      written++;
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      Batch.this.write(source, offset, length);
      written += length;
    }
  }
}
