package io.spillway.bench;

import io.spillway.tools.check.StandaloneMapTask;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Reads a finished map task's output, to check it or to keep it as a reduce workload's input.
 *
 * <p>One task makes the outputs of all of a reduce workload's maps: each of its partitions is what
 * one map would send the reducer.
 */
final class MapOutputs {
  static final String FOLDER = "bench.map.outputs";

  private MapOutputs() {}

  /** Gives each partition a stretch of consecutive records, as splits of one file would. */
  public static final class Splits extends Partitioner<Object, Object> implements Configurable {
    /** Text has more than a word for each this many bytes, so every map gets some. */
    private static final int BYTES_PER_WORD = 64;

    private Configuration conf;
    private long stretch;
    private long records;

    @Override
    public void setConf(Configuration conf) {
      this.conf = conf;
      long size = conf.getLong(TimedTask.SIZE, 0);
      long atLeast = conf.get(Mappers.TEXT_FILES) == null ? size : size / BYTES_PER_WORD;
      stretch = Math.max(1, atLeast / conf.getInt(TimedTask.MAPS, 1));
    }

    @Override
    public Configuration getConf() {
      return conf;
    }

    @Override
    public int getPartition(Object key, Object value, int partitions) {
      return (int) (records++ / stretch % partitions);
    }
  }

  /** Turns a reduce workload's settings into those of the map task that makes its input. */
  static void askFor(Map<String, String> settings) {
    settings.put(MRJobConfig.NUM_REDUCES, settings.get(TimedTask.MAPS));
    settings.put(MRJobConfig.PARTITIONER_CLASS_ATTR, Splits.class.getName());
    settings.remove(TimedTask.ATTEMPT);
    settings.remove("spillway.verify");
  }

  /** The output file of one map. Its index is beside it. */
  static Path file(Path folder, int map) {
    return folder.resolve(map + ".out");
  }

  static void keep(StandaloneMapTask fixture) throws IOException {
    MapOutputFile files = fixture.task.getMapOutputFile();
    SpillRecord index = new SpillRecord(files.getOutputIndexFile(), fixture.job);
    Path all = Files.createDirectories(Paths.get(fixture.job.get(FOLDER))).resolve("all");
    Files.move(Paths.get(files.getOutputFile().toUri().getPath()), all);
    try (FileChannel channel = FileChannel.open(all)) {
      // Otherwise the disk would take these pages during a timed run.
      channel.force(false);
    }
    for (int map = 0; map < index.size(); map++) {
      Path link = Files.createSymbolicLink(file(all.getParent(), map), all);
      Files.write(Paths.get(link + ".index"), indexOf(index.getIndex(map)));
    }
  }

  /** SpillRecord would fork chmod for each of up to 10,000 files. */
  private static byte[] indexOf(IndexRecord segment) {
    ByteBuffer index = ByteBuffer.allocate(4 * Long.BYTES);
    index.putLong(segment.startOffset).putLong(segment.rawLength).putLong(segment.partLength);
    CRC32 checksum = new CRC32();
    checksum.update(index.array(), 0, index.position());
    return index.putLong(checksum.getValue()).array();
  }

  /** Reads the output with Hadoop's reader, one record at a time. */
  static Digest digest(StandaloneMapTask fixture) throws IOException {
    JobConf job = new JobConf(fixture.job);
    job.setInt("io.file.buffer.size", 1 << 16);
    MapOutputFile files = fixture.task.getMapOutputFile();
    SpillRecord index = new SpillRecord(files.getOutputIndexFile(), job);
    CompressionCodec codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    org.apache.hadoop.fs.Path output = files.getOutputFile();
    Digest digest = new Digest(job);
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    for (int partition = 0; partition < index.size(); partition++) {
      IndexRecord segment = index.getIndex(partition);
      try (FSDataInputStream in = FileSystem.getLocal(job).getRaw().open(output)) {
        in.seek(segment.startOffset);
        long length = segment.partLength - CryptoUtils.cryptoPadding(job);
        IFile.Reader<?, ?> reader =
            new IFile.Reader<>(job, CryptoUtils.wrapIfNecessary(job, in), length, codec, null);
        digest.startPartition(partition);
        while (reader.nextRawKey(key)) {
          reader.nextRawValue(value);
          digest.add(key, value);
        }
        reader.close();
      }
    }
    return digest;
  }
}
