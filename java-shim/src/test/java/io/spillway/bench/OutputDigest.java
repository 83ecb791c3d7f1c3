package io.spillway.bench;

import io.spillway.testing.MapTaskFixture;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Reads a map's output with Hadoop's reader, checks its order, and reduces it to a number that is
 * equal for outputs that mean the same. It holds one record at a time.
 *
 * <p>Records are added up, so the order among equal keys does not matter. Every workload's combiner
 * is a sum, so there a key counts as often as its value says, however far it was combined.
 */
final class OutputDigest {
  private final JobConf job;
  private final RawComparator<?> order;
  private final boolean combined;
  private final boolean floats;
  private long digest;
  private long records;

  private OutputDigest(JobConf job) {
    this.job = job;
    order = job.getOutputKeyComparator();
    combined = job.getCombinerClass() != null || job.get(MRJobConfig.COMBINE_CLASS_ATTR) != null;
    floats = job.getMapOutputValueClass() == FloatWritable.class;
  }

  /** The number of records before combining, a colon, and their hash. */
  static String of(MapTaskFixture fixture) throws IOException {
    JobConf job = fixture.job;
    MapOutputFile files = fixture.task.getMapOutputFile();
    SpillRecord index = new SpillRecord(files.getOutputIndexFile(), job);
    CompressionCodec codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    OutputDigest result = new OutputDigest(job);
    for (int partition = 0; partition < index.size(); partition++) {
      try (FSDataInputStream in = FileSystem.getLocal(job).getRaw().open(files.getOutputFile())) {
        result.add(partition, in, index.getIndex(partition), codec);
      }
    }
    return result.records + ":" + Long.toHexString(result.digest);
  }

  private void add(int partition, FSDataInputStream in, IndexRecord segment, CompressionCodec codec)
      throws IOException {
    in.seek(segment.startOffset);
    long length = segment.partLength - CryptoUtils.cryptoPadding(job);
    IFile.Reader<?, ?> reader =
        new IFile.Reader<>(job, CryptoUtils.wrapIfNecessary(job, in), length, codec, null);
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    DataOutputBuffer previous = new DataOutputBuffer();
    for (boolean first = true; reader.nextRawKey(key); first = false) {
      if (!first
          && order.compare(
                  previous.getData(), 0, previous.getLength(), key.getData(), 0, key.getLength())
              > 0) {
        throw new IOException("Partition " + partition + " is out of order");
      }
      previous.reset();
      previous.write(key.getData(), 0, key.getLength());
      long keyHash = hash(partition, key);
      reader.nextRawValue(value);
      long weight = !combined ? 1 : floats ? (long) value.readFloat() : value.readInt();
      digest += combined ? keyHash * weight : hash(keyHash, value);
      records += weight;
    }
    reader.close();
  }

  private static long hash(long seed, DataInputBuffer bytes) {
    long hash = (seed + 1) * 0x9E3779B97F4A7C15L;
    for (int i = 0; i < bytes.getLength(); i++) {
      hash = (hash ^ (hash >>> 32) ^ bytes.getData()[i]) * 0xBF58476D1CE4E5B9L;
    }
    return hash ^ (hash >>> 29);
  }
}
