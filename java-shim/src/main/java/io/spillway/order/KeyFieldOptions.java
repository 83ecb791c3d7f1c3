package io.spillway.order;

import io.spillway.order.KeyOrder.Field;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;

/** Turns a {@code KeyFieldBasedComparator}'s options into a first guess at its order. */
final class KeyFieldOptions {
  private KeyFieldOptions() {}

  /** Takes the options as the comparator itself parsed them, quirks included. */
  static KeyOrder of(KeyFieldBasedComparator<?, ?> comparator) throws ReflectiveOperationException {
    Object helper = read(KeyFieldBasedComparator.class, comparator, "keyFieldHelper");
    byte[] separator = (byte[]) read(helper, "keyFieldSeparator");
    KeyOrder order = new KeyOrder(Collections.singletonList(Field.TEXT));
    for (Object spec : (List<?>) read(helper, "allKeySpecs")) {
      order.addTerm(
          (Boolean) read(spec, "numeric"),
          (Boolean) read(spec, "reverse"),
          separator[0] & 0xff,
          (Integer) read(spec, "beginFieldIdx"),
          (Integer) read(spec, "beginChar"),
          (Integer) read(spec, "endFieldIdx"),
          (Integer) read(spec, "endChar"));
    }
    return order;
  }

  private static Object read(Object owner, String name) throws ReflectiveOperationException {
    return read(owner.getClass(), owner, name);
  }

  private static Object read(Class<?> type, Object owner, String name)
      throws ReflectiveOperationException {
    java.lang.reflect.Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
