package io.spillway.tools.diff;

import io.spillway.verify.RecordHash;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableName;
import org.apache.hadoop.util.ReflectionUtils;

/** A SequenceFile's records as they were serialized, whatever their classes and compression. */
final class SequenceRecords extends Records {
  private static final int MOST_BYTES_SHOWN = 64 * 1024;

  private final Configuration conf;
  private final SequenceFile.Reader reader;
  private final SequenceFile.ValueBytes storedValue;
  private final DataOutputBuffer key = new DataOutputBuffer();
  private final DataOutputBuffer value = new DataOutputBuffer();
  private final RecordHash keyHasher = new RecordHash();
  private final RecordHash valueHasher = new RecordHash();

  SequenceRecords(Path file, Configuration conf) throws IOException {
    this.conf = conf;
    reader =
        new SequenceFile.Reader(
            conf, SequenceFile.Reader.file(file), SequenceFile.Reader.bufferSize(64 * 1024)) {
          // The reader insists on a deserializer for each class, though raw reading uses none,
          // and the job's classes or serialization may be known only inside its driver.
          @Override
          public synchronized Class<?> getKeyClass() {
            return BytesWritable.class;
          }

          @Override
          public synchronized Class<?> getValueClass() {
            return BytesWritable.class;
          }
        };
    storedValue = reader.createValueBytes();
  }

  @Override
  boolean read() throws IOException {
    key.reset();
    value.reset();
    if (reader.nextRaw(key, storedValue) < 0) {
      return false;
    }
    storedValue.writeUncompressedBytes(value);
    keyHash = keyHasher.of(0, key.getData(), 0, key.getLength());
    hash = valueHasher.of(keyHash, value.getData(), 0, value.getLength());
    return true;
  }

  @Override
  String text() {
    return show(reader.getKeyClassName(), key) + "\t" + show(reader.getValueClassName(), value);
  }

  /** The Writable's own text where it has one, otherwise its bytes in hexadecimal. */
  private String show(String className, DataOutputBuffer bytes) {
    byte[] head = Arrays.copyOf(bytes.getData(), Math.min(bytes.getLength(), MOST_BYTES_SHOWN));
    String hex = new BytesWritable(head).toString();
    try {
      Class<? extends Writable> type =
          WritableName.getClass(className, conf).asSubclass(Writable.class);
      if (type.getMethod("toString").getDeclaringClass() == Object.class) {
        return hex;
      }
      Writable object = ReflectionUtils.newInstance(type, conf);
      DataInputBuffer in = new DataInputBuffer();
      in.reset(bytes.getData(), bytes.getLength());
      object.readFields(in);
      return object.toString();
    } catch (IOException | NoSuchMethodException | RuntimeException | LinkageError e) {
      return hex;
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
