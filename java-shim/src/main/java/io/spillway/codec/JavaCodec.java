package io.spillway.codec;

import io.spillway.record.Segments;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;

/** Applies a codec that Rust does not have, with the calls that {@code IFile.Writer} would make. */
public final class JavaCodec {
  /** Block codecs frame a write that exceeds their buffer differently, so writes stay small. */
  private static final int WRITE_SIZE = 1024;

  private final CompressionCodec codec;
  private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
  private Compressor compressor;
  private CompressionOutputStream stream;

  public JavaCodec(CompressionCodec codec) {
    this.codec = codec;
  }

  synchronized byte[] compress(byte[] raw, boolean first, boolean last) throws IOException {
    packed.reset();
    if (first) {
      close();
      compressor = CodecPool.getCompressor(codec);
      if (compressor != null) {
        compressor.reset();
        stream = codec.createOutputStream(packed, compressor);
      }
    }
    if (compressor == null) {
      // Hadoop's writer and reader both take this to mean no compression.
      return raw;
    }
    // The end marker goes alone: after a large last write, a block codec leaves unread padding.
    int records = raw.length - (last ? Segments.END_MARKER : 0);
    for (int at = 0; at < records; at += WRITE_SIZE) {
      stream.write(raw, at, Math.min(WRITE_SIZE, records - at));
    }
    if (last) {
      stream.write(raw[records]);
      stream.write(raw[records + 1]);
      stream.flush();
      stream.finish();
      stream.resetState();
    }
    return packed.toByteArray();
  }

  public synchronized void close() {
    CodecPool.returnCompressor(compressor);
    compressor = null;
  }
}
