package io.spillway.order;

import io.spillway.order.KeyOrder.Field;
import io.spillway.record.RecordTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
      RecordTypes types, RawComparator<?> comparator, List<byte[]> keys) {
    try {
      if (comparator instanceof KeyFieldBasedComparator) {
        return KeyFieldOptions.of((KeyFieldBasedComparator<?, ?>) comparator);
      }
      if (!keys.isEmpty() && types.isPlainWritable(types.keyClass)) {
        return new KeyOrder(sharedFields(watch(types, keys)));
      }
    } catch (IOException | ReflectiveOperationException | RuntimeException e) {
      LoggerFactory.getLogger(KeyLayout.class)
          .debug("Spillway cannot tell the key's fields: {}", e.getClass().getName());
    }
    return new KeyOrder(Collections.singletonList(Field.REST));
  }

  private static List<WriteRecorder> watch(RecordTypes types, List<byte[]> keys)
      throws IOException {
    Writable key = (Writable) ReflectionUtils.newInstance(types.keyClass, types.job);
    DataInputBuffer in = new DataInputBuffer();
    List<WriteRecorder> recorders = new ArrayList<>();
    for (byte[] bytes : keys) {
      in.reset(bytes, bytes.length);
      key.readFields(in);
      WriteRecorder recorder = new WriteRecorder();
      key.write(recorder);
      recorders.add(recorder);
    }
    return recorders;
  }

  /** The fields that all keys start with, and then the rest as one. */
  private static List<Field> sharedFields(List<WriteRecorder> keys) throws IOException {
    List<Field> fields = new ArrayList<>();
    while (true) {
      // A vint is written byte by byte. Taking a lone byte for one puts the keys out of step.
      boolean vints = peek(keys, true, true).size() == 1;
      Set<List<Field>> next = peek(keys, vints, false);
      Field field = next.size() == 1 ? next.iterator().next().get(0) : Field.REST;
      if (field == null) {
        return fields;
      }
      if (field == Field.REST || fields.size() == KeyOrder.MAX_FIELDS - 1) {
        fields.add(Field.REST);
        return fields;
      }
      fields.add(field);
      for (WriteRecorder key : keys) {
        key.skipPeeked();
      }
    }
  }

  /** The different things that come next in the keys: a field and, if asked, the call after it. */
  private static Set<List<Field>> peek(List<WriteRecorder> keys, boolean vints, boolean andAfter)
      throws IOException {
    Set<List<Field>> next = new HashSet<>();
    for (WriteRecorder key : keys) {
      next.add(Arrays.asList(key.peek(vints), andAfter ? key.callAfterPeeked() : null));
    }
    return next;
  }
}
