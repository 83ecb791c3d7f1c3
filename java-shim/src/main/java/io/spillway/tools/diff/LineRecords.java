package io.spillway.tools.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.verify.RecordHash;
import java.io.IOException;
import java.io.InputStream;

/** Lines of any length, in a fixed buffer. The key is what precedes the first tab. */
final class LineRecords extends Records {
  static final int BUFFER_BYTES = 256 * 1024;

  private final InputStream in;
  private final RecordHash hasher = new RecordHash();
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int start;
  private int end;
  private int filled;
  private String headOfLongLine;

  LineRecords(InputStream in) {
    this.in = in;
  }

  @Override
  boolean read() throws IOException {
    headOfLongLine = null;
    if (!readPiece()) {
      return false;
    }
    int keyEnd = find('\t', start, end);
    keyHash = hasher.of(0, buffer, start, keyEnd);
    hash = hasher.of(keyHash, buffer, keyEnd, end);
    while (end - start == buffer.length && buffer[end - 1] != '\n') {
      headOfLongLine = text();
      if (readPiece()) {
        hash = hasher.of(hash, buffer, start, end);
      }
    }
    return true;
  }

  /** Takes the rest of the line, or a whole buffer of it, so that equal lines are cut alike. */
  private boolean readPiece() throws IOException {
    start = end;
    int newline = find('\n', start, filled);
    if (newline == filled) {
      int kept = filled - start;
      System.arraycopy(buffer, start, buffer, 0, kept);
      start = 0;
      filled = fill(in, buffer, kept);
      newline = find('\n', kept, filled);
    }
    end = Math.min(newline + 1, filled);
    return end > start;
  }

  private int find(char wanted, int from, int to) {
    int at = from;
    while (at < to && buffer[at] != wanted) {
      at++;
    }
    return at;
  }

  @Override
  String text() {
    if (headOfLongLine != null) {
      return headOfLongLine;
    }
    return new String(buffer, start, find('\n', start, end) - start, UTF_8);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
