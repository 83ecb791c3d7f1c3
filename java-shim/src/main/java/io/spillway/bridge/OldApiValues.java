package io.spillway.bridge;

import io.spillway.record.RecordTypes;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;

/**
 * The iterator that Hadoop gives a combiner of the old API, with a shortcut through each series of
 * identical keys.
 *
 * <p>Hadoop reads each key and compares it with the combiner's own key object, which the combiner
 * may have changed. So the verdict is known beforehand only for a {@link Text} in its own order.
 */
final class OldApiValues extends Task.CombineValuesIterator<Object, Object> {
  private final CombinerInput input;
  private final Counter inputRecords;
  private final boolean mayTakeShortcuts;

  /** The object that Hadoop reads values into. Null until it has read this group's first. */
  private Object value;

  @SuppressWarnings("unchecked")
  OldApiValues(
      RecordTypes types,
      Reporter reporter,
      RawComparator<Object> grouping,
      CombinerInput input,
      Counter inputRecords)
      throws IOException {
    super(
        input,
        grouping,
        (Class<Object>) types.keyClass,
        (Class<Object>) types.valueClass,
        types.job,
        reporter,
        inputRecords);
    this.input = input;
    this.inputRecords = inputRecords;
    mayTakeShortcuts =
        grouping.getClass().equals(Text.Comparator.class)
            && types.keyClass == Text.class
            && types.isPlainWritable(Text.class)
            && types.isPlainWritable(types.valueClass);
  }

  @Override
  public void nextKey() throws IOException {
    value = null;
    super.nextKey();
  }

  @Override
  public Object next() {
    if (mayTakeShortcuts
        && value != null
        && input.isKeyRepeated()
        && hasNext()
        && input.keyEquals((Text) getKey())) {
      takeShortcut();
    } else {
      value = super.next();
    }
    return value;
  }

  private void takeShortcut() {
    inputRecords.increment(1);
    try {
      input.readValueAndAdvance((Writable) value);
    } catch (IOException e) {
      throw new RuntimeException("Cannot read the combiner's next value", e);
    }
    reporter.progress();
  }
}
