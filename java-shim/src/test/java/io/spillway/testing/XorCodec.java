package io.spillway.testing;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;

/** A user's subclass of a built-in codec, with a format that its parent cannot read. */
public final class XorCodec extends DefaultCodec {
  private static final int MASK = 0x5a;

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor)
      throws IOException {
    OutputStream masked =
        new FilterOutputStream(out) {
          @Override
          public void write(int b) throws IOException {
            out.write(b ^ MASK);
          }
        };
    return super.createOutputStream(masked, compressor);
  }

  @Override
  public CompressionInputStream createInputStream(InputStream in, Decompressor decompressor)
      throws IOException {
    InputStream masked =
        new FilterInputStream(in) {
          @Override
          public int read(byte[] bytes, int start, int length) throws IOException {
            int count = in.read(bytes, start, length);
            for (int i = 0; i < count; i++) {
              bytes[start + i] ^= (byte) MASK;
            }
            return count;
          }
        };
    return super.createInputStream(masked, decompressor);
  }
}
