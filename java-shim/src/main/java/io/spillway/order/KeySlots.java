package io.spillway.order;

import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/** Numbered places for keys that the job's comparator will see several times. */
abstract class KeySlots {
  static KeySlots of(RawComparator<?> comparator) {
    return deserializesEachTime(comparator)
        ? new Deserialized((WritableComparator) comparator)
        : new Raw(comparator);
  }

  private static boolean deserializesEachTime(RawComparator<?> comparator) {
    Class<?>[] raw = {byte[].class, int.class, int.class, byte[].class, int.class, int.class};
    try {
      return comparator.getClass().getMethod("compare", raw).getDeclaringClass()
          == WritableComparator.class;
    } catch (NoSuchMethodException | LinkageError e) {
      // Some other method of the class mentions a class that is missing.
      return false;
    }
  }

  abstract void reserve(int slots);

  /** Puts key number {@code index} of a batch in a slot. */
  final void load(int slot, KeyBatch keys, int index) throws IOException {
    int start = index == 0 ? 0 : keys.ends[index - 1];
    load(slot, keys.bytes, start, keys.ends[index] - start);
  }

  abstract void load(int slot, byte[] keys, int start, int length) throws IOException;

  abstract int compare(int a, int b);

  private static final class Raw extends KeySlots {
    private final RawComparator<?> comparator;
    private byte[][] arrays = {};
    private int[] starts;
    private int[] lengths;

    Raw(RawComparator<?> comparator) {
      this.comparator = comparator;
    }

    @Override
    void reserve(int slots) {
      if (slots > arrays.length) {
        arrays = new byte[slots][];
        starts = new int[slots];
        lengths = new int[slots];
      }
    }

    @Override
    void load(int slot, byte[] keys, int start, int length) {
      // Storing a reference costs a garbage collector's barrier.
      if (arrays[slot] != keys) {
        arrays[slot] = keys;
      }
      starts[slot] = start;
      lengths[slot] = length;
    }

    @Override
    int compare(int a, int b) {
      return comparator.compare(arrays[a], starts[a], lengths[a], arrays[b], starts[b], lengths[b]);
    }
  }

  /** Deserializes a key once, where the comparator would do so for each comparison. */
  private static final class Deserialized extends KeySlots {
    /** A key object may keep a buffer as large as the largest key that it has ever held. */
    private static final int LONGEST_REUSED = 4096;

    private final WritableComparator comparator;
    private final DataInputBuffer in = new DataInputBuffer();
    private WritableComparable<?>[] objects = {};
    private long oversize;

    Deserialized(WritableComparator comparator) {
      this.comparator = comparator;
    }

    @Override
    void reserve(int slots) {
      if (slots > objects.length || oversize > 256L * LONGEST_REUSED) {
        objects = new WritableComparable<?>[slots];
        oversize = 0;
      }
    }

    @Override
    void load(int slot, byte[] keys, int start, int length) throws IOException {
      if (objects[slot] == null) {
        objects[slot] = comparator.newKey();
      }
      if (length > LONGEST_REUSED) {
        oversize += length;
      }
      in.reset(keys, start, length);
      objects[slot].readFields(in);
    }

    @Override
    int compare(int a, int b) {
      return comparator.compare(objects[a], objects[b]);
    }
  }
}
