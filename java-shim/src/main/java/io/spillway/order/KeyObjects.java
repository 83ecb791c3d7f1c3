package io.spillway.order;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/** A batch's keys deserialized once, where the comparator would do so for each comparison. */
final class KeyObjects {
  /** Well within the buffer that stock keeps in the heap, and enough for 4 KB in each object. */
  private static final long MOST_HEAP = 16 << 20;

  /** Of the heap that is free, the objects leave all but one part in so many to the job. */
  private static final int PARTS_OF_FREE_HEAP = 4;

  /** A key object may keep a buffer as large as the largest key that it has ever held. */
  private static final int LONGEST_REUSED = 4096;

  /** The objects are dropped once longer keys than that add up to this. */
  private static final long MOST_OVERSIZE = 1 << 20;

  private final WritableComparator comparator;
  private final DataInputBuffer in = new DataInputBuffer();
  private WritableComparable<?>[] objects = {};
  private long heapTaken;
  private long oversize;

  private KeyObjects(WritableComparator comparator) {
    this.comparator = comparator;
  }

  /** Null unless the comparator leaves serialized keys to {@link WritableComparator}'s method. */
  static KeyObjects of(RawComparator<?> comparator) {
    Class<?>[] raw = {byte[].class, int.class, int.class, byte[].class, int.class, int.class};
    try {
      Class<?> owner = comparator.getClass().getMethod("compare", raw).getDeclaringClass();
      return owner == WritableComparator.class
          ? new KeyObjects((WritableComparator) comparator)
          : null;
    } catch (NoSuchMethodException | LinkageError e) {
      // Some other method of the class mentions a class that is missing.
      return null;
    }
  }

  /** Returns false if the objects take too much of the heap. */
  boolean load(KeyBatch batch) throws IOException {
    if (oversize > MOST_OVERSIZE) {
      Arrays.fill(objects, null);
      heapTaken = 0;
      oversize = 0;
    }
    if (batch.count > objects.length) {
      objects = Arrays.copyOf(objects, batch.count);
    }
    for (int key = 0; key < batch.count; key++) {
      int length = batch.length(key);
      oversize += length > LONGEST_REUSED ? length : 0;
      in.reset(batch.bytes, batch.start(key), length);
      if (objects[key] != null) {
        objects[key].readFields(in);
      } else if (!create(key)) {
        return false;
      }
    }
    return true;
  }

  /** Measures each object by itself, so that a garbage collection hides one at most. */
  private boolean create(int key) throws IOException {
    long freeBefore = freeHeap();
    objects[key] = comparator.newKey();
    objects[key].readFields(in);
    long free = freeHeap();
    heapTaken += Math.max(0, freeBefore - free);
    return heapTaken <= Math.min(MOST_HEAP, free / PARTS_OF_FREE_HEAP);
  }

  private static long freeHeap() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
  }

  int compare(int left, int right) {
    return comparator.compare(objects[left], objects[right]);
  }
}
