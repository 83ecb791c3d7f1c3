package io.spillway.verify;

import io.spillway.record.Batch;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.Progressable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code spillway.verify}: re-reads a task's output as a reducer would, and checks its order and,
 * without a combiner, that each partition holds exactly the records collected. Messages give
 * positions, never record contents. Not thread-safe.
 */
public final class OutputVerifier implements Batch.Viewer {
  private static final Logger LOG = LoggerFactory.getLogger(OutputVerifier.class);

  private final JobConf job;
  private final boolean hasCombiner;
  private final Progressable progress;
  private final RecordHash keyHash = new RecordHash();
  private final RecordHash valueHash = new RecordHash();
  private final long[] collectedRecords;
  private final long[] collectedHashes;

  public OutputVerifier(JobConf job, boolean hasCombiner, Progressable progress) {
    this.job = job;
    this.hasCombiner = hasCombiner;
    this.progress = progress;
    int partitions = hasCombiner ? 0 : job.getNumReduceTasks();
    collectedRecords = new long[partitions];
    collectedHashes = new long[partitions];
  }

  /** Notes one serialized record, whose value starts where its key ends. */
  @Override
  public void collected(int partition, byte[] bytes, int keyStart, int keyEnd, int valueEnd) {
    if (!hasCombiner) {
      collectedRecords[partition]++;
      collectedHashes[partition] +=
          valueHash.of(keyHash.of(0, bytes, keyStart, keyEnd), bytes, keyEnd, valueEnd);
    }
  }

  /** Checks the finished output, and throws if it is wrong. */
  public void verify(Path output, Path index) throws IOException {
    RawComparator<?> comparator = job.getOutputKeyComparator();
    boolean checkOrder = true;
    long records = 0;
    String place = output.toString();
    try (MapOutputReader reader = new MapOutputReader(job, output, index, progress)) {
      int partitions = job.getNumReduceTasks();
      for (int partition = 0; partition < partitions; partition++) {
        place = "partition " + partition + " of " + output;
        Scan scan = new Scan(checkOrder ? comparator : null);
        reader.read(partition, scan);
        records += scan.records;
        checkRecords(partition, scan);
        if (scan.lesser != null) {
          excuseDisorder(reader, partition, scan);
          checkOrder = false;
        }
      }
    } catch (IOException e) {
      throw new IOException("spillway.verify failed for " + place + ": " + e.getMessage(), e);
    }
    LOG.info("Spillway verified its output: {} records", records);
  }

  private void checkRecords(int partition, Scan scan) throws IOException {
    if (hasCombiner) {
      return;
    }
    if (scan.records != collectedRecords[partition]) {
      throw new IOException(
          "it holds " + scan.records + " records of " + collectedRecords[partition] + " collected");
    }
    if (scan.hashes != collectedHashes[partition]) {
      throw new IOException("its records are not those that were collected");
    }
  }

  /** Warns about disorder that stock would produce too, and throws for any other. */
  private void excuseDisorder(MapOutputReader reader, int partition, Scan scan) throws IOException {
    String cause = "the job's combiner may emit keys out of order";
    if (!hasCombiner) {
      ComparatorAudit audit = new ComparatorAudit(scan.comparator, scan.greater, scan.lesser);
      reader.read(partition, audit);
      if (!audit.foundContradiction()) {
        throw new IOException("record " + scan.disorderAt + " sorts before the one ahead of it");
      }
      cause = scan.comparator.getClass().getName() + " contradicts itself";
    }
    LOG.warn(
        "spillway.verify: record {} of partition {} is out of order, which stock accepts too: {}."
            + " Order is not checked further.",
        scan.disorderAt,
        partition,
        cause);
  }

  /** One pass over a partition. Keeps the first two neighbours that are out of order. */
  private final class Scan implements MapOutputReader.Visitor {
    final RawComparator<?> comparator;
    long records;
    long hashes;
    long disorderAt;
    byte[] greater;
    byte[] lesser;
    private byte[] previous = new byte[0];
    private int previousLength;

    Scan(RawComparator<?> comparator) {
      this.comparator = comparator;
    }

    @Override
    public void visit(DataInputBuffer key, DataInputBuffer value) {
      records++;
      if (!hasCombiner) {
        long hash = keyHash.of(0, key.getData(), 0, key.getLength());
        hashes += valueHash.of(hash, value.getData(), 0, value.getLength());
      }
      if (comparator != null && lesser == null) {
        follow(key.getData(), key.getLength());
      }
    }

    private void follow(byte[] key, int length) {
      if (records > 1 && comparator.compare(previous, 0, previousLength, key, 0, length) > 0) {
        disorderAt = records;
        greater = Arrays.copyOf(previous, previousLength);
        lesser = Arrays.copyOf(key, length);
      }
      if (previous.length < length) {
        previous = new byte[key.length];
      }
      System.arraycopy(key, 0, previous, 0, length);
      previousLength = length;
    }
  }
}
