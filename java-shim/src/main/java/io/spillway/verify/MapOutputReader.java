package io.spillway.verify;

import io.spillway.record.Segments;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads a map output through Hadoop's own classes, and holds it to what its index says. */
final class MapOutputReader implements Closeable {
  private static final int READ_BUFFER_BYTES = 64 * 1024;
  private static final int RECORDS_PER_PROGRESS = 1024;

  /** Receives each record. The buffers start at 0 and are reused. */
  interface Visitor {
    void visit(DataInputBuffer key, DataInputBuffer value);
  }

  private final JobConf job;
  private final Progressable progress;
  private final SpillRecord index;
  private final CompressionCodec codec;
  private final int cryptoPadding;
  private final FSDataInputStream file;
  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();
  private byte[] emptySegment;

  MapOutputReader(JobConf job, Path output, Path indexFile, Progressable progress)
      throws IOException {
    this.job = job;
    this.progress = progress;
    index = new SpillRecord(indexFile, job);
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    cryptoPadding = CryptoUtils.cryptoPadding(job);
    FileSystem local = FileSystem.getLocal(job).getRaw();
    checkLayout(local.getFileStatus(output).getLen());
    file = local.open(output, READ_BUFFER_BYTES);
  }

  private void checkLayout(long fileLength) throws IOException {
    if (index.size() != job.getNumReduceTasks()) {
      throw new IOException(
          "the index has " + index.size() + " partitions, not " + job.getNumReduceTasks());
    }
    long indexed = 0;
    for (int partition = 0; partition < index.size(); partition++) {
      indexed += index.getIndex(partition).partLength;
    }
    if (indexed != fileLength) {
      throw new IOException("the index covers " + indexed + " bytes of " + fileLength);
    }
  }

  void read(int partition, Visitor visitor) throws IOException {
    progress.progress();
    IndexRecord segment = index.getIndex(partition);
    if (segment.rawLength != Segments.END_MARKER) {
      decode(segment, visitor);
      return;
    }
    // A decompressor is slow to start, and a job may have 100,000 empty segments, all alike.
    byte[] stored = new byte[Math.toIntExact(segment.partLength)];
    file.seek(segment.startOffset);
    file.readFully(stored);
    if (!Arrays.equals(stored, emptySegment)) {
      decode(segment, visitor);
      emptySegment = stored;
    }
  }

  private void decode(IndexRecord segment, Visitor visitor) throws IOException {
    file.seek(segment.startOffset);
    if (cryptoPadding > 0) {
      // A remote reducer decrypts by the stored offset, a local one by the real position.
      if (file.readLong() != segment.startOffset) {
        throw new IOException("its encryption header holds the wrong offset");
      }
      file.seek(segment.startOffset);
    }
    FSDataInputStream borrowed =
        new FSDataInputStream(file) {
          @Override
          public void close() {}
        };
    IFile.Reader<Object, Object> reader =
        new IFile.Reader<>(
            job,
            CryptoUtils.wrapIfNecessary(job, borrowed),
            segment.partLength - cryptoPadding,
            codec,
            null);
    try (Closeable checksumCheck = reader::close) {
      for (long records = 1; reader.nextRawKey(key); records++) {
        reader.nextRawValue(value);
        visitor.visit(key, value);
        if (records % RECORDS_PER_PROGRESS == 0) {
          progress.progress();
        }
      }
    }
    long rawLength = reader.bytesRead + cryptoPadding;
    if (rawLength != segment.rawLength) {
      throw new IOException(
          "it holds " + rawLength + " raw bytes, but the index says " + segment.rawLength);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
