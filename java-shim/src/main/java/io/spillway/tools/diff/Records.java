package io.spillway.tools.diff;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The records of one output file, each known by its hash. */
abstract class Records implements Closeable {
  private static final String SEQUENCE_MAGIC = "SEQ\6";
  private static final String AVRO_MAGIC = "Obj\1";

  /** How much of a file's start tells its format. */
  private static final int HEAD_BYTES = 8192;

  /** Whether the file is in an unknown binary format, so that its "lines" mean nothing. */
  boolean binary;

  /** How many records have been read. */
  long count;

  long keyHash;
  long hash;

  static Records open(Path file, Configuration conf) throws IOException {
    byte[] head = new byte[HEAD_BYTES];
    int length;
    try (InputStream in = decoded(file, conf)) {
      length = fill(in, head, 0);
    }
    String start = new String(head, 0, length, ISO_8859_1);
    if (start.startsWith(SEQUENCE_MAGIC)) {
      return new SequenceRecords(file, conf);
    }
    if (start.startsWith(AVRO_MAGIC) && AvroRecords.isAvailable(conf)) {
      return new AvroRecords(decoded(file, conf), conf);
    }
    Records lines = new LineRecords(decoded(file, conf));
    // Text in a legacy encoding has no zero byte, and text with zero bytes is still UTF-8.
    lines.binary = start.indexOf(0) >= 0 && !isUtf8(head, length);
    return lines;
  }

  private static boolean isUtf8(byte[] head, int length) {
    ByteBuffer bytes = ByteBuffer.wrap(head, 0, length);
    return !UTF_8.newDecoder().decode(bytes, CharBuffer.allocate(length), false).isError();
  }

  /** Some jobs give a SequenceFile or Avro file the extension of the codec inside it. */
  private static InputStream decoded(Path file, Configuration conf) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(file);
    FSDataInputStream in = file.getFileSystem(conf).open(file, LineRecords.BUFFER_BYTES);
    try {
      byte[] magic = new byte[SEQUENCE_MAGIC.length()];
      String start = new String(magic, 0, fill(in, magic, 0), ISO_8859_1);
      in.seek(0);
      boolean asItIs = codec == null || start.equals(SEQUENCE_MAGIC) || start.equals(AVRO_MAGIC);
      return asItIs ? in : codec.createInputStream(in);
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  /** Reads until the buffer is full or the stream ends, and returns where the bytes end. */
  static int fill(InputStream in, byte[] buffer, int from) throws IOException {
    int end = from;
    while (end < buffer.length) {
      int read = in.read(buffer, end, buffer.length - end);
      if (read < 0) {
        break;
      }
      end += read;
    }
    return end;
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
