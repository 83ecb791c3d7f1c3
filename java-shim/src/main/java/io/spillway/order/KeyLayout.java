package io.spillway.order;

import io.spillway.order.KeyOrder.Field;
import io.spillway.plan.RecordTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.util.ReflectionUtils;
import org.slf4j.LoggerFactory;

/** Learns the fields of a key class by watching sample keys write themselves. */
public final class KeyLayout {
  private KeyLayout() {}

  /** Never fails: whatever is guessed from this gets checked. */
  public static KeyOrder describe(
      RecordTypes types, RawComparator<?> comparator, byte[] keys, int[] ends) {
    try {
      if (comparator instanceof KeyFieldBasedComparator) {
        return KeyFieldOptions.of((KeyFieldBasedComparator<?, ?>) comparator);
      }
      if (types.isPlainWritable(types.keyClass)) {
        return new KeyOrder(watch(types, keys, ends));
      }
    } catch (IOException | ReflectiveOperationException | RuntimeException e) {
      LoggerFactory.getLogger(KeyLayout.class)
          .debug("Spillway cannot tell the key's fields: {}", e.getClass().getName());
    }
    return new KeyOrder(Collections.singletonList(Field.REST));
  }

  private static List<Field> watch(RecordTypes types, byte[] keys, int[] ends) throws IOException {
    Writable key = (Writable) ReflectionUtils.newInstance(types.keyClass, types.job);
    DataInputBuffer in = new DataInputBuffer();
    // A vint is written byte by byte, so only a sample can tell it from bytes that stand alone.
    List<Field> withVints = null;
    List<Field> withBytes = null;
    for (int i = 0, start = 0; i < ends.length; start = ends[i++]) {
      in.reset(keys, start, ends[i] - start);
      key.readFields(in);
      WriteRecorder recorder = new WriteRecorder();
      key.write(recorder);
      withVints = shared(withVints, recorder.fields(true));
      withBytes = shared(withBytes, recorder.fields(false));
    }
    return withVints.contains(Field.REST) && !withBytes.contains(Field.REST)
        ? withBytes
        : withVints;
  }

  /** The fields that both start with, and then the rest as one. */
  private static List<Field> shared(List<Field> known, List<Field> fields) {
    List<Field> other = known == null ? fields : known;
    if (other.equals(fields) && fields.size() <= KeyOrder.MAX_FIELDS) {
      return fields;
    }
    int most = Math.min(Math.min(other.size(), fields.size()), KeyOrder.MAX_FIELDS - 1);
    List<Field> shared = new ArrayList<>();
    for (int i = 0; i < most && other.get(i) == fields.get(i) && other.get(i) != Field.REST; i++) {
      shared.add(fields.get(i));
    }
    shared.add(Field.REST);
    return shared;
  }
}
