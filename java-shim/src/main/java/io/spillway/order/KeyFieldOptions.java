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
      KeyOrder.Term term = new KeyOrder.Term();
      term.reading =
          (Boolean) read(spec, "numeric") ? KeyOrder.Reading.DECIMAL : KeyOrder.Reading.NATURAL;
      term.descending = (Boolean) read(spec, "reverse");
      term.columns = new KeyOrder.Columns();
      term.columns.separator = separator[0] & 0xff;
      term.columns.first = (Integer) read(spec, "beginFieldIdx");
      term.columns.firstByte = (Integer) read(spec, "beginChar");
      term.columns.last = unlessOpen((Integer) read(spec, "endFieldIdx"));
      term.columns.lastByte = unlessOpen((Integer) read(spec, "endChar"));
      order.terms.add(term);
    }
    return order;
  }

  private static Integer unlessOpen(Integer end) {
    return end > 0 ? end : null;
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
