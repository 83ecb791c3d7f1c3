package io.spillway.tools.diff;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The records of one output file, each known by its hash. */
abstract class Records implements Closeable {
  private static final byte[] SEQUENCE_MAGIC = {'S', 'E', 'Q', 6};

  /** How many records have been read. */
  long count;

  long keyHash;
  long hash;

  static Records open(Path file, Configuration conf) throws IOException {
    byte[] magic = new byte[SEQUENCE_MAGIC.length];
    try (InputStream in = file.getFileSystem(conf).open(file)) {
      IOUtils.read(in, magic);
    }
    if (Arrays.equals(magic, SEQUENCE_MAGIC)) {
      return new SequenceRecords(file, conf);
    }
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(file);
    InputStream in = file.getFileSystem(conf).open(file, LineRecords.BUFFER_BYTES);
    try {
      return new LineRecords(codec == null ? in : codec.createInputStream(in));
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  final boolean next() throws IOException {
    boolean found = read();
    if (found) {
      count++;
    }
    return found;
  }

  /** Moves to the next record, if there is one, and sets both hashes. */
  abstract boolean read() throws IOException;

  /** The current record, or its start if it is huge, for a person to read. */
  abstract String text() throws IOException;
}
