package io.spillway.order;

import io.spillway.order.KeyOrder.Columns;
import io.spillway.order.KeyOrder.Reading;
import io.spillway.order.KeyOrder.Term;
import java.util.List;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;

/** Turns a {@code KeyFieldBasedComparator}'s options into a first guess at its order. */
final class KeyFieldOptions {
  private KeyFieldOptions() {}

  /** Takes the options as the comparator itself parsed them, quirks included. */
  static KeyOrder order(KeyFieldBasedComparator<?, ?> comparator)
      throws ReflectiveOperationException {
    Object helper = read(KeyFieldBasedComparator.class, comparator, "keyFieldHelper");
    byte[] separator = (byte[]) read(helper, "keyFieldSeparator");
    List<?> specs = (List<?>) read(helper, "allKeySpecs");
    if (specs.isEmpty()) {
      return KeyOrder.of(Field.Kind.TEXT, false);
    }
    KeyOrder order = new KeyOrder();
    order.fields.add(Field.of(Field.Kind.TEXT));
    for (Object spec : specs) {
      Reading reading = (Boolean) read(spec, "numeric") ? Reading.DECIMAL : Reading.NATURAL;
      boolean descending = (Boolean) read(spec, "reverse");
      order.terms.add(new Term(0, reading, descending, columns(spec, separator[0])));
    }
    return order;
  }

  /** The options count from 1, and an end of 0 is open. */
  private static Columns columns(Object spec, byte separator) throws ReflectiveOperationException {
    int endField = (Integer) read(spec, "endFieldIdx");
    int endChar = (Integer) read(spec, "endChar");
    Columns columns = new Columns();
    columns.separator = Byte.toUnsignedInt(separator);
    columns.first = Math.max(0, (Integer) read(spec, "beginFieldIdx") - 1);
    columns.skipped = Math.max(0, (Integer) read(spec, "beginChar") - 1);
    columns.last = endField > 0 ? Integer.valueOf(endField - 1) : null;
    columns.taken = endChar > 0 ? Integer.valueOf(endChar) : null;
    return columns;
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
