package io.spillway.tools.probe;

import io.spillway.fold.Fold;
import io.spillway.verify.RecordHash;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;

/**
 * Makes a {@link Receipt} of one reducer's records, in the memory of two keys. A group is a stretch
 * of records whose keys the sort comparator cannot tell apart. Hadoop promises the order of the
 * groups and nothing within one, so a group counts as a bag of records.
 */
public final class InputDigest {
  /** Stock's arrays are longer than their keys, so a comparator may read a little too far. */
  private static final int PADDING = 32;

  private final RawComparator<?> comparator;

  /** Null unless the values of a group count only by their fold. */
  private final FoldedGroup folded;

  private final Receipt receipt = new Receipt();
  private final RecordHash keyHasher = new RecordHash();
  private final RecordHash valueHasher = new RecordHash();

  /** Copies, since some comparators work only on keys that start their arrays. */
  private BytesWritable key = new BytesWritable();

  private BytesWritable previousKey = new BytesWritable();
  private long previousKeyHash;
  private long bag;

  /** The fold must be exact, or null. */
  public InputDigest(RawComparator<?> comparator, Fold fold) {
    this.comparator = comparator;
    folded = fold == null ? null : new FoldedGroup(fold);
  }

  /** Leaves both buffers as they are. */
  public void add(DataInputBuffer keyBytes, DataInputBuffer value) throws IOException {
    long keyHash = hash(keyHasher, 0, keyBytes);
    if (receipt.records == 0 || keyHash != previousKeyHash) {
      takeKey(keyBytes);
      previousKeyHash = keyHash;
    }
    long hash = hash(valueHasher, keyHash, value);
    receipt.addRecord(hash);
    if (folded == null) {
      bag += hash;
    } else {
      folded.add(keyHash, value);
    }
  }

  private static long hash(RecordHash hasher, long earlier, DataInputBuffer bytes) {
    return hasher.of(earlier, bytes.getData(), bytes.getPosition(), bytes.getLength());
  }

  private void takeKey(DataInputBuffer bytes) {
    BytesWritable spare = previousKey;
    previousKey = key;
    key = spare;
    key.set(bytes.getData(), bytes.getPosition(), bytes.getLength() - bytes.getPosition());
    if (key.getCapacity() - key.getLength() < PADDING) {
      key.setCapacity(key.getLength() + 2 * PADDING);
    }
    if (receipt.records > 0) {
      // Both ways round, for comparators that answer a tie with something other than zero.
      if (compare(previousKey, key) >= 0 || compare(key, previousKey) <= 0) {
        return;
      }
      endGroup();
    }
    receipt.startGroup(key);
  }

  private int compare(BytesWritable a, BytesWritable b) {
    return comparator.compare(a.getBytes(), 0, a.getLength(), b.getBytes(), 0, b.getLength());
  }

  private void endGroup() {
    receipt.endGroup(folded == null ? bag : folded.takeHash());
    bag = 0;
  }

  public Receipt finish(Class<?> keyClass) {
    if (receipt.records > 0) {
      endGroup();
    }
    receipt.keyClass = keyClass.getName();
    return receipt;
  }
}
