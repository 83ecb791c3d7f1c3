package io.spillway.reduce;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.ReflectionUtils;

/** The outputs of a job's maps, each of one partition, in a folder that goes when they close. */
final class MapOutputs implements AutoCloseable {
  final JobConf conf;
  final List<File> files = new ArrayList<>();

  private final File folder = MapRun.newFolder();

  MapOutputs(JobConf conf) throws IOException {
    this.conf = conf;
  }

  /** Adds an output that Hadoop's own writer makes of the records, sorted. */
  MapOutputs addSorted(Records records) throws Exception {
    List<byte[][]> all = new ArrayList<>();
    records.emit((key, value, partition) -> all.add(new byte[][] {bytes(key), bytes(value)}));
    RawComparator<?> order = conf.getOutputKeyComparator();
    all.sort((a, b) -> order.compare(a[0], 0, a[0].length, b[0], 0, b[0].length));
    return addAsEmitted(out -> {
      for (byte[][] record : all) {
        out.collect(record[0], record[1], 0);
      }
    });
  }

  /** The same without sorting. Keys and values are Writables, or their bytes. */
  MapOutputs addAsEmitted(Records records) throws Exception {
    File file = next();
    CompressionCodec codec =
        conf.getCompressMapOutput()
            ? ReflectionUtils.newInstance(
                conf.getMapOutputCompressorClass(DefaultCodec.class), conf)
            : null;
    assumeTrue(
        !(codec instanceof GzipCodec) || codec.getCompressorType() != null,
        "Hadoop 3.3 has no gzip compressor without libhadoop");
    IFile.Writer<Object, Object> writer;
    try (FSDataOutputStream out = new FSDataOutputStream(buffered(file), null)) {
      FSDataOutputStream encrypted = CryptoUtils.wrapIfNecessary(conf, out, false);
      writer = new IFile.Writer<>(conf, encrypted, null, null, codec, null);
      records.emit((key, value, partition) -> writer.append(buffer(key), buffer(value)));
      writer.close();
      encrypted.close();
    }
    writeIndex(file, writer.getRawLength() + CryptoUtils.cryptoPadding(conf), file.length());
    return this;
  }

  /** Adds an output that Spillway's collector makes. */
  MapOutputs addCollected(Records records) throws Exception {
    try (MapRun run = MapRun.spillway(conf)) {
      run.finish(records);
      File made = new File(run.fixture.task.getMapOutputFile().getOutputFile().toUri().getPath());
      File file = next();
      Files.move(made.toPath(), file.toPath());
      Files.move(new File(made + ".index").toPath(), new File(file + ".index").toPath());
    }
    return this;
  }

  /** Adds an output of these stored bytes and their right checksum. */
  MapOutputs addStored(byte[] stored, long rawLength) throws IOException {
    ByteBuffer segment = ByteBuffer.allocate(stored.length + 4).put(stored);
    File file = next();
    Files.write(file.toPath(), segment.putInt((int) crc(stored, stored.length)).array());
    writeIndex(file, rawLength, file.length());
    return this;
  }

  /** Has the outputs so far stand, in turn, for this many maps. */
  MapOutputs repeatTo(int maps) {
    for (int map = 0; files.size() < maps; map++) {
      files.add(files.get(map));
    }
    return this;
  }

  long rawLength(int map) throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(new File(files.get(map) + ".index").toPath()))
        .getLong(8);
  }

  static void flipByte(File file, long position) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
      bytes.seek(position);
      int old = bytes.read();
      bytes.seek(position);
      bytes.write(old ^ 0x10);
    }
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(folder);
  }

  private File next() {
    files.add(new File(folder, files.size() + ".out"));
    return files.get(files.size() - 1);
  }

  private static OutputStream buffered(File file) throws IOException {
    return new BufferedOutputStream(Files.newOutputStream(file.toPath()), 1 << 16);
  }

  private static void writeIndex(File file, long rawLength, long length) throws IOException {
    ByteBuffer index = ByteBuffer.allocate(32).putLong(0).putLong(rawLength).putLong(length);
    index.putLong(crc(index.array(), 24));
    Files.write(new File(file + ".index").toPath(), index.array());
  }

  private static long crc(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return crc.getValue();
  }

  private static byte[] bytes(Object object) throws IOException {
    if (object instanceof byte[]) {
      return (byte[]) object;
    }
    DataOutputBuffer out = new DataOutputBuffer();
    ((Writable) object).write(out);
    return Arrays.copyOf(out.getData(), out.getLength());
  }

  private static DataInputBuffer buffer(Object object) throws IOException {
    byte[] bytes = bytes(object);
    DataInputBuffer buffer = new DataInputBuffer();
    buffer.reset(bytes, bytes.length);
    return buffer;
  }
}
