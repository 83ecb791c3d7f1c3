package io.spillway.tools.diff;

import io.spillway.verify.RecordHash;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.SequenceFile;

/** A SequenceFile's records as they were serialized, whatever their classes and compression. */
final class SequenceRecords extends Records {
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

  private String show(String className, DataOutputBuffer bytes) {
    return Writables.text(className, bytes.getData(), bytes.getLength(), conf);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
