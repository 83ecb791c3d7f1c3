package io.spillway.reduce;

import static io.spillway.record.Segments.CHECKSUM;
import static io.spillway.record.Segments.END_MARKER;

import io.spillway.bridge.Native;
import io.spillway.codec.CodecSpec;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import org.apache.hadoop.crypto.CryptoInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;

/**
 * One attempt to bring in one map's segment. An exception from {@link #shuffle} is blamed on the
 * map, so the reducer's own troubles leave it as errors.
 */
final class Fetch<K, V> extends MapOutput<K, V> {
  private static final int PADDING = 64;

  /** What goes to Rust at a time. A local segment that is longer is not copied at all. */
  private static final int PIECE = 128 << 10;

  /** One for each fetcher: garbage would make the heap grow, for nothing. */
  private static final ThreadLocal<byte[]> BUFFER = new ThreadLocal<>();

  private final NativeMerger<K, V> merger;
  private final int number;

  /** The sum of the records' hashes, for {@code spillway.verify}. */
  private long hashes;

  Fetch(NativeMerger<K, V> merger, int number, TaskAttemptID map, long rawLength) {
    super(map, rawLength, true);
    this.merger = merger;
    this.number = number;
  }

  @Override
  public void shuffle(
      MapHost host,
      InputStream in,
      long length,
      long rawLength,
      ShuffleClientMetrics metrics,
      Reporter reporter)
      throws IOException {
    if (merger.isDraining()) {
      return;
    }
    try {
      boolean plain = merger.plan.codec.codec == null;
      if (length <= CHECKSUM
          || rawLength < END_MARKER
          || (plain && length != rawLength + CHECKSUM)) {
        throw damaged("a segment of " + rawLength + " bytes cannot be stored in " + length);
      }
      begin(length - CHECKSUM);
      String damage = take(in, length);
      if (damage != null) {
        throw damaged(damage);
      }
      metrics.inputBytes(length);
      reporter.progress();
    } catch (Throwable e) {
      abort();
      throw e;
    } finally {
      freeBuffersOf(in);
    }
  }

  private void begin(long storedLength) {
    try {
      merger.session.begin(number, getMapId().getTaskID().getId(), storedLength, getSize());
    } catch (IOException e) {
      throw merger.ownFailure(e);
    }
  }

  private IOException damaged(String damage) {
    return new IOException("Bad output from " + getMapId() + ": " + damage);
  }

  /** Reads exactly {@code length} bytes. Returns what is wrong with them, or null. */
  private String take(InputStream in, long length) throws IOException {
    ReducePlan plan = merger.plan;
    if (plan.codec.spec.kind == CodecSpec.Kind.CALLBACK) {
      // The job's codec runs here, as under stock, since the merge thread must not call it.
      InputStream checked = new IFileInputStream(in, length, plan.types.job);
      decode(checked, true);
      // A block codec may leave padding unread, and with it the checksum.
      IOUtils.copyBytes(checked, new IOUtils.NullOutputStream(), PADDING, false);
      return end(null);
    }
    boolean isFile = merger.isLocal() && in instanceof FSDataInputStream;
    if (isFile && length > PIECE && !plan.storage.encrypted && !plan.verify) {
      FSDataInputStream file = (FSDataInputStream) in;
      long offset = file.getPos();
      file.seek(offset + length - CHECKSUM);
      return endInPlace(offset, file.readInt());
    }
    Storing stored = new Storing(in, length - CHECKSUM);
    if (plan.verify) {
      decode(stored, false);
    }
    stored.drain();
    return end(new DataInputStream(in).readInt());
  }

  /** Passes the segment through Hadoop's own decoder: to {@code keep} the result, or to hash it. */
  private void decode(InputStream stored, boolean keep) throws IOException {
    CompressionCodec codec = merger.context.getCodec();
    Decompressor decompressor = codec == null ? null : CodecPool.getDecompressor(codec);
    try {
      InputStream decoded = stored;
      if (decompressor != null) {
        decompressor.reset();
        decoded = codec.createInputStream(stored, decompressor);
      }
      Storing storing = keep ? new Storing(decoded, getSize()) : null;
      if (merger.verifier != null) {
        hashes = InputVerifier.hashRecords(keep ? storing : decoded, getSize());
      }
      if (keep) {
        storing.drain();
        if (decoded.read() >= 0) {
          throw damaged("it is longer than its index says");
        }
      }
    } finally {
      CodecPool.returnDecompressor(decompressor);
    }
  }

  private String end(Integer crc) {
    try {
      return merger.session.end(number, crc);
    } catch (IOException e) {
      throw merger.ownFailure(e);
    }
  }

  private String endInPlace(long offset, int crc) throws IOException {
    byte[] file =
        merger.session.host.nameOf(
            merger.context.getLocalMapFiles().get(getMapId()).getOutputFile());
    return merger.session.endInPlace(number, file, offset, crc);
  }

  /**
   * A network fetcher decrypts each segment through two new direct buffers, and leaves them to a
   * collection that our few allocations would hardly bring about. Closing the stream would free
   * them, but also end the connection.
   */
  private void freeBuffersOf(InputStream in) {
    if (in instanceof CryptoInputStream) {
      try {
        Method free = CryptoInputStream.class.getDeclaredMethod("freeBuffers");
        free.setAccessible(true);
        free.invoke(in);
      } catch (ReflectiveOperationException | RuntimeException e) {
        Native.LOG.debug("Spillway leaves a fetch's direct buffers to the collector", e);
      }
    }
  }

  @Override
  public void commit() {
    if (merger.isDraining()) {
      return;
    }
    try {
      merger.session.commit(number);
    } catch (IOException e) {
      throw merger.ownFailure(e);
    }
    merger.committed(getSize() - END_MARKER);
    if (merger.verifier != null) {
      merger.verifier.expect(hashes);
    }
  }

  @Override
  public void abort() {
    try {
      merger.session.abort(number);
    } catch (IOException closed) {
      // Everything has been given up already.
    }
  }

  @Override
  public String getDescription() {
    return "SPILLWAY";
  }

  /** So many bytes of a stream, which go to Rust as they are read. */
  private final class Storing extends InputStream {
    private final InputStream in;
    private final byte[] buffer;
    private long left;
    private int position;
    private int limit;

    Storing(InputStream in, long length) {
      this.in = in;
      left = length;
      if (BUFFER.get() == null) {
        BUFFER.set(new byte[PIECE]);
      }
      buffer = BUFFER.get();
    }

    void drain() throws IOException {
      while (left > 0) {
        fill();
      }
    }

    private void fill() throws IOException {
      position = 0;
      limit = (int) Math.min(left, buffer.length);
      IOUtils.readFully(in, buffer, 0, limit);
      left -= limit;
      try {
        merger.session.append(number, buffer, limit);
      } catch (IOException e) {
        throw merger.ownFailure(e);
      }
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
      if (position == limit && left > 0) {
        fill();
      }
      int count = Math.min(length, limit - position);
      System.arraycopy(buffer, position, bytes, start, count);
      position += count;
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public int read() throws IOException {
      if (position == limit && left > 0) {
        fill();
      }
      return position < limit ? buffer[position++] & 0xff : -1;
    }
  }
}
