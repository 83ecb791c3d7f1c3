package io.spillway.reduce;

import io.spillway.bridge.Native;
import io.spillway.record.JobCombiner;
import io.spillway.verify.RecordHash;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.RawKeyValueIterator;

/**
 * {@code spillway.verify}: checks that the reducer is given exactly the records that Hadoop's own
 * code reads from the fetched segments, and in order. Messages never give record contents.
 */
final class InputVerifier {
  private final ReducePlan plan;
  private final AtomicLong expected = new AtomicLong();

  InputVerifier(ReducePlan plan) {
    this.plan = plan;
  }

  /** The sum of the hashes of a decoded segment's records. */
  static long hashRecords(InputStream segment, long rawLength) throws IOException {
    DataInputStream in = new DataInputStream(segment);
    DataOutputBuffer record = new DataOutputBuffer();
    RecordHash hash = new RecordHash();
    for (long sum = 0; ; ) {
      int keyLength = WritableUtils.readVInt(in);
      int valueLength = WritableUtils.readVInt(in);
      if (keyLength == IFile.EOF_MARKER && valueLength == IFile.EOF_MARKER) {
        return sum;
      }
      if (keyLength < 0 || valueLength < 0 || (long) keyLength + valueLength > rawLength) {
        throw new IOException("A record's lengths do not fit its segment");
      }
      record.reset().write(in, keyLength + valueLength);
      byte[] bytes = record.getData();
      sum += hash.of(hash.of(0, bytes, 0, keyLength), bytes, keyLength, record.getLength());
    }
  }

  void expect(long hashes) {
    expected.addAndGet(hashes);
  }

  RawKeyValueIterator checking(RawKeyValueIterator records) {
    return new Checking(records);
  }

  private final class Checking extends ForwardingRecords {
    private final RecordHash keyHash = new RecordHash();
    private final RecordHash valueHash = new RecordHash();
    private final DataOutputBuffer[] keys = {new DataOutputBuffer(), new DataOutputBuffer()};
    private boolean checksOrder = true;
    private long count;
    private long hashes;

    Checking(RawKeyValueIterator records) {
      super(records);
    }

    @Override
    public boolean next() throws IOException {
      if (!records.next()) {
        if (hashes != expected.get()) {
          throw failure("its " + count + " records are not those that were fetched");
        }
        Native.LOG.info("Spillway verified the reducer's input: {} records", count);
        return false;
      }
      DataInputBuffer key = getKey();
      DataInputBuffer value = getValue();
      long hash = keyHash.of(0, key.getData(), key.getPosition(), key.getLength());
      hashes += valueHash.of(hash, value.getData(), value.getPosition(), value.getLength());
      count++;
      if (checksOrder) {
        checkOrder(key);
      }
      return true;
    }

    private void checkOrder(DataInputBuffer next) throws IOException {
      DataOutputBuffer last = keys[(int) (count & 1)];
      DataOutputBuffer key = keys[(int) (~count & 1)].reset();
      key.write(next.getData(), next.getPosition(), next.getLength() - next.getPosition());
      RawComparator<?> order = plan.order.comparator;
      if (count == 1
          || order.compare(last.getData(), 0, last.getLength(), key.getData(), 0, key.getLength())
              <= 0) {
        return;
      }
      boolean combines = JobCombiner.isSet(plan.types.job);
      if (!combines && plan.order.builtIn != null) {
        throw failure("record " + count + " sorts before the one ahead of it");
      }
      checksOrder = false;
      Native.LOG.warn(
          "spillway.verify: record {} of the reducer's input is out of order, which stock accepts"
              + " too: {}. Order is not checked further.",
          count,
          combines
              ? "the job's combiner may emit keys out of order"
              : "the job's comparator may contradict itself");
    }

    private IOException failure(String what) {
      return new IOException("spillway.verify failed for the reducer's input: " + what);
    }
  }
}
