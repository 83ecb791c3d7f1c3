package io.spillway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.ReflectionUtils;

/** A map task's final files, read only with Hadoop's own readers. */
public final class MapOutput {
  public final File dataFile;
  public final File indexFile;
  public final SpillRecord index;

  private final JobConf job;
  private final CompressionCodec codec;
  private final int cryptoPadding;
  private final byte[] scratch = new byte[1 << 16];

  public MapOutput(JobConf job, File dataFile, File indexFile) throws IOException {
    this.job = job;
    this.dataFile = dataFile;
    this.indexFile = indexFile;
    index = new SpillRecord(new Path(indexFile.getPath()), job);
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    cryptoPadding = CryptoUtils.cryptoPadding(job);
  }

  /** The records of each partition. */
  public List<List<RawRecord>> read() throws IOException {
    List<List<RawRecord>> partitions = new ArrayList<>();
    for (int partition = 0; partition < index.size(); partition++) {
      partitions.add(new ArrayList<>());
    }
    scan((record, partition) -> partitions.get(partition).add(record));
    return partitions;
  }

  /** Streams each partition in turn, as a reducer's merge from disk does. */
  public void scan(ObjIntConsumer<RawRecord> visitor) throws IOException {
    try (FSDataInputStream file = open()) {
      // A reader closes its stream, and opening 100,000 of them would take long.
      FSDataInputStream shared =
          new FSDataInputStream(file) {
            @Override
            public void close() {}
          };
      for (int partition = 0; partition < index.size(); partition++) {
        scan(shared, partition, visitor);
      }
    }
  }

  private void scan(FSDataInputStream file, int partition, ObjIntConsumer<RawRecord> visitor)
      throws IOException {
    IndexRecord segment = index.getIndex(partition);
    file.seek(segment.startOffset);
    IFile.Reader<?, ?> reader =
        new IFile.Reader<>(
            job,
            CryptoUtils.wrapIfNecessary(job, file),
            segment.partLength - cryptoPadding,
            codec,
            null);
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    while (reader.nextRawKey(key)) {
      reader.nextRawValue(value);
      visitor.accept(new RawRecord(bytes(key), bytes(value)), partition);
    }
    assertThat(reader.bytesRead).as("raw length").isEqualTo(segment.rawLength - cryptoPadding);
    reader.close();
  }

  /** Asserts that the segments tile the file, and that a fetch into memory takes each whole. */
  public void assertFetchable() throws IOException {
    assertThat(index.size()).as("partitions").isEqualTo(job.getNumReduceTasks());
    long end = 0;
    try (FSDataInputStream file = open()) {
      for (int partition = 0; partition < index.size(); partition++) {
        IndexRecord segment = index.getIndex(partition);
        assertThat(segment.startOffset).as("start of partition %d", partition).isEqualTo(end);
        end += segment.partLength;
        fetchIntoMemory(file, segment);
      }
    }
    assertThat(dataFile.length()).as("length of the data file").isEqualTo(end);
  }

  /** The reads of InMemoryMapOutput. Bytes left over would spoil the connection's next output. */
  private void fetchIntoMemory(FSDataInputStream file, IndexRecord segment) throws IOException {
    Decompressor decompressor = codec == null ? null : CodecPool.getDecompressor(codec);
    try {
      IFileInputStream checked =
          new IFileInputStream(
              CryptoUtils.wrapIfNecessary(job, file, segment.partLength),
              segment.partLength - cryptoPadding,
              job);
      InputStream in = checked;
      if (codec != null) {
        decompressor.reset();
        in = codec.createInputStream(checked, decompressor);
      }
      for (long left = segment.rawLength - cryptoPadding; left > 0; left -= scratch.length) {
        IOUtils.readFully(in, scratch, 0, (int) Math.min(left, scratch.length));
      }
      assertThat(in.read()).as("the byte after the raw length").isNegative();
      assertThat(checked.getChecksum()).as("the checksum, reached and verified").isNotNull();
      assertThat(file.getPos()).isEqualTo(segment.startOffset + segment.partLength);
    } finally {
      CodecPool.returnDecompressor(decompressor);
    }
  }

  private FSDataInputStream open() throws IOException {
    return FileSystem.getLocal(job).getRaw().open(new Path(dataFile.getPath()));
  }

  private static byte[] bytes(DataInputBuffer buffer) {
    return Arrays.copyOfRange(buffer.getData(), buffer.getPosition(), buffer.getLength());
  }
}
