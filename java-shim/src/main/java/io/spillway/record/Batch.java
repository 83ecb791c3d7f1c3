package io.spillway.record;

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

/**
 * Serializes records for Rust; see {@code src/record/batch.rs}. All but the last record are in the
 * first page. A large one goes on in further pages, so that it is never copied. Not thread-safe.
 */
public final class Batch extends OutputStream {
  /** Whoever else keeps records in the heap. */
  public interface Heap {
    /** Says that the record being written will take up to so many bytes, or more later. */
    void claim(long bytes) throws IOException;
  }

  public interface Viewer {
    void collected(int partition, byte[] bytes, int start, int keyEnd, int end);
  }

  private static final int MAX_RECORDS = 4096;

  /** So many pages are used again for the next record, and so many more are claimed at a time. */
  private static final int KEPT_PAGES = 16;

  /** With it, a page would be just over a power of two, and waste part of each heap region. */
  private static final int ARRAY_HEADER = 64;

  /** The commonest types are written here directly, several times faster than through a stream. */
  private static final Class<?>[] DIRECT = {
    Text.class, IntWritable.class, LongWritable.class, DoubleWritable.class, BytesWritable.class
  };

  private static final int TEXT = 0;
  private static final int INT = 1;
  private static final int LONG = 2;
  private static final int DOUBLE = 3;
  private static final int BYTES = 4;

  /** For each record its partition, the end of its key and its end. */
  private final int[] frames = new int[3 * MAX_RECORDS];

  private int count;

  private final List<byte[]> pages = new ArrayList<>();
  private final int fullAt;
  private final Heap heap;
  private final DataOutputStream stream = new UnlockedStream();
  private final Serializer<Object> keySerializer;
  private final Serializer<Object> valueSerializer;
  private final int keyKind;
  private final int valueKind;

  /** The page being written, where it starts, and the position in it. */
  private byte[] bytes;

  private ByteBuffer numbers;
  private int pageStart;
  private int position;

  /** The end of the last whole record. */
  private int end;

  /** {@code heap} may be null. */
  public Batch(RecordTypes types, int fullAt, Heap heap) throws IOException {
    this.fullAt = fullAt;
    this.heap = heap;
    pages.add(new byte[2 * fullAt - ARRAY_HEADER]);
    turnTo(0);
    keySerializer = types.openSerializer(types.keyClass, stream);
    valueSerializer = types.openSerializer(types.valueClass, stream);
    keyKind = keySerializer == null ? Arrays.asList(DIRECT).indexOf(types.keyClass) : -1;
    valueKind = valueSerializer == null ? Arrays.asList(DIRECT).indexOf(types.valueClass) : -1;
  }

  /** Returns the record's size. If a serializer throws, the batch is as it was. */
  public int add(Object key, Object value, int partition) throws IOException {
    int start = end;
    if (pageStart > 0) {
      rewind();
    }
    position = start;
    serialize(key, keyKind, keySerializer);
    int keyEnd = pageStart + position;
    serialize(value, valueKind, valueSerializer);
    end = pageStart + position;
    int frame = 3 * count++;
    frames[frame] = partition;
    frames[frame + 1] = keyEnd;
    frames[frame + 2] = end;
    return end - start;
  }

  /** If so, it must be cleared before another record is added. */
  public boolean isFull() {
    return end >= fullAt || count == MAX_RECORDS;
  }

  public int count() {
    return count;
  }

  public int size() {
    return end;
  }

  public void clear() {
    rewind();
    count = 0;
    end = 0;
  }

  public void showTo(Viewer viewer) {
    byte[] all = pages.get(0);
    if (end > all.length) {
      all = new byte[end];
      for (int page = 0, size = bytes.length; page <= (end - 1) / size; page++) {
        System.arraycopy(pages.get(page), 0, all, page * size, Math.min(size, end - page * size));
      }
    }
    for (int frame = 0, start = 0; frame < 3 * count; start = frames[frame + 2], frame += 3) {
      viewer.collected(frames[frame], all, start, frames[frame + 1], frames[frame + 2]);
    }
  }

  /** For Rust, which reads the pages in order, so that earlier ones can go. */
  byte[] pageAt(int offset) {
    int page = offset / bytes.length;
    if (page > KEPT_PAGES) {
      pages.set(page - 1, null);
    }
    return pages.get(page);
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
    if (bytes.length - position < Integer.BYTES) {
      stream.writeInt(number);
    } else {
      numbers.putInt(position, number);
      position += Integer.BYTES;
    }
  }

  private void writeLong(long number) throws IOException {
    if (bytes.length - position < Long.BYTES) {
      stream.writeLong(number);
    } else {
      numbers.putLong(position, number);
      position += Long.BYTES;
    }
  }

  @Override
  public void write(int value) throws IOException {
    if (position == bytes.length) {
      nextPage();
    }
    bytes[position++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    if (length > bytes.length - position) {
      writeAcrossPages(source, offset, length);
    } else {
      System.arraycopy(source, offset, bytes, position, length);
      position += length;
    }
  }

  private void writeAcrossPages(byte[] source, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (position == bytes.length) {
        nextPage();
      }
      int count = Math.min(length - done, bytes.length - position);
      write(source, offset + done, count);
      done += count;
    }
  }

  private void nextPage() throws IOException {
    int page = pageStart / bytes.length + 1;
    if ((page + 1L) * bytes.length > Integer.MAX_VALUE) {
      throw new IOException("A map output record is larger than 2 GB");
    }
    if (page % KEPT_PAGES == 0 && heap != null) {
      heap.claim((long) (page + KEPT_PAGES) * bytes.length);
    }
    if (page == pages.size()) {
      pages.add(new byte[bytes.length]);
    }
    turnTo(page);
  }

  private void rewind() {
    if (pageStart > 0) {
      pages.subList(Math.min(KEPT_PAGES, pages.size()), pages.size()).clear();
      turnTo(0);
    }
  }

  private void turnTo(int page) {
    bytes = pages.get(page);
    numbers = ByteBuffer.wrap(bytes);
    pageStart = page * bytes.length;
    position = 0;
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
