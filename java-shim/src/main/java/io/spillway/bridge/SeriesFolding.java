package io.spillway.bridge;

import io.spillway.fold.Fold;
import io.spillway.record.JobCombiner;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.JobConf;

/**
 * Decides whether a proven fold may be given one folded value in place of a series of records with
 * identical keys. It may if Hadoop would have put those records in one group. That is asked for
 * each key, because a comparator may keep only some repeats apart, such as those with a NaN.
 */
final class SeriesFolding {
  /** If not, the order of the arithmetic matters, and only a group's start may be folded. */
  final boolean isExact;

  final RoundTripTrial trial = new RoundTripTrial();

  private final RawComparator<Object> grouping;
  private final Counter inputRecords;

  /** The old API compares objects. Null for the new one, which compares bytes. */
  private final Deserializer<Object> keyReader;

  private final DataInputBuffer keyBytes = new DataInputBuffer();
  private final BytesWritable keyCopy = new BytesWritable();
  private Object first;
  private Object later;
  private boolean groupEnded = true;
  private boolean keptApart;

  @SuppressWarnings("unchecked")
  SeriesFolding(Fold fold, JobConf job, RawComparator<Object> grouping, Counter inputRecords)
      throws IOException {
    isExact = fold.isExact();
    this.grouping = grouping;
    this.inputRecords = inputRecords;
    if (!JobCombiner.usesOldApi(job)) {
      keyReader = null;
    } else {
      keyReader =
          new SerializationFactory(job).getDeserializer((Class<Object>) job.getMapOutputKeyClass());
      keyReader.open(keyBytes);
    }
  }

  /** If so, the records that the combiner will not see are counted as its input. */
  boolean accepts(byte[] bytes, int keyStart, int keyLength, int records) throws IOException {
    boolean oneGroup =
        keyReader == null
            ? equalsItselfAsBytes(bytes, keyStart, keyLength)
            : equalsItselfAsObject(bytes, keyStart, keyLength, records);
    if (!oneGroup) {
      keptApart = true;
      return false;
    }
    if (!trial.hasPassed()) {
      trial.offer(bytes, keyStart, keyLength);
      return false;
    }
    inputRecords.increment(records - 1);
    return true;
  }

  /** Why some series could not be folded; null if there was no such reason. */
  String obstacle() {
    if (keptApart) {
      return "its comparator calls identical keys unequal";
    }
    return trial.hasFoundFault() ? "it writes other key bytes than it has read" : null;
  }

  /** With a copy, as in Hadoop: a comparator may be quick to call one and the same place equal. */
  private boolean equalsItselfAsBytes(byte[] bytes, int start, int length) {
    keyCopy.set(bytes, start, length);
    return grouping.compare(keyCopy.getBytes(), 0, length, bytes, start, length) == 0;
  }

  /** A group's first key is compared again and again, and a comparison may use it up. */
  private boolean equalsItselfAsObject(byte[] bytes, int start, int length, int records)
      throws IOException {
    keyBytes.reset(bytes, start, length);
    first = keyReader.deserialize(first);
    // Two comparisons are enough to show that the first leaves the key as it was.
    for (int record = 1; record < Math.min(records, 3); record++) {
      keyBytes.reset(bytes, start, length);
      later = keyReader.deserialize(later);
      if (grouping.compare(first, later) != 0) {
        return false;
      }
    }
    return true;
  }

  /** A fold of numbers writes once for each group, after it has read the last value. */
  void combinerWrote() {
    groupEnded = true;
  }

  /** Whether the value that is now being read is its group's first. Asked once for each value. */
  boolean startsGroup() {
    boolean starts = groupEnded;
    groupEnded = false;
    return starts;
  }
}
