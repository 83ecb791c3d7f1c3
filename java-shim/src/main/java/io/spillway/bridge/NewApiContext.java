package io.spillway.bridge;

import io.spillway.record.RecordTypes;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Iterator;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;

/**
 * The context that Hadoop gives a combiner of the new API, with a shortcut through each series of
 * identical keys.
 *
 * <p>Hadoop's code takes a series' first and last record, and so decides every group. If it has
 * found that the key equals itself, the records between change none of its state. They are read
 * straight into its key and value objects, without a comparison.
 */
final class NewApiContext extends ReduceContextImpl<Object, Object, Object, Object> {
  /** The one exception: {@code mark} needs the current value's length. Null if this is absent. */
  private static final Field VALUE_LENGTH = findValueLength();

  private final CombinerInput input;
  private final Counter inputRecords;
  private final Values values;

  /** The series' key, once needed. Hadoop shows a key to {@code readFields} at offset 0. */
  private final BytesWritable keyCopy = new BytesWritable();

  private final DataInputBuffer keyBytes = new DataInputBuffer();

  private boolean mayTakeShortcuts;

  /** Whether the combiner has taken a value of this series, whose key was found to equal itself. */
  private boolean inSeries;

  /** Of the current value, if it came by the shortcut; otherwise negative. */
  private int valueLength = -1;

  @SuppressWarnings("unchecked")
  NewApiContext(
      RecordTypes types,
      TaskAttemptID task,
      StatusReporter reporter,
      RawComparator<Object> grouping,
      CombinerInput input,
      Counter inputRecords,
      RecordWriter<Object, Object> output)
      throws IOException, InterruptedException {
    super(
        types.job,
        task,
        input,
        null,
        inputRecords,
        output,
        null,
        reporter,
        grouping,
        (Class<Object>) types.keyClass,
        (Class<Object>) types.valueClass);
    this.input = input;
    this.inputRecords = inputRecords;
    values = new Values((ReduceContext.ValueIterator<Object>) super.getValues().iterator());
    mayTakeShortcuts =
        VALUE_LENGTH != null
            && types.isPlainWritable(types.keyClass)
            && types.isPlainWritable(types.valueClass);
  }

  private static Field findValueLength() {
    try {
      Field field = ReduceContextImpl.class.getDeclaredField("currentValueLength");
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException | RuntimeException e) {
      return null;
    }
  }

  @Override
  public boolean nextKeyValue() throws IOException, InterruptedException {
    inSeries = false;
    valueLength = -1;
    return super.nextKeyValue();
  }

  @Override
  public Iterable<Object> getValues() {
    return values;
  }

  /** The input is one record ahead of the combiner, and stays so. */
  private Object takeShortcut() throws IOException {
    Writable key = (Writable) getCurrentKey();
    if (key.getClass() != Text.class || !input.keyEquals((Text) key)) {
      readKey(key);
    }
    Writable value = (Writable) getCurrentValue();
    valueLength = input.valueLength();
    input.readValueAndAdvance(value);
    inputRecords.increment(1);
    return value;
  }

  /** The combiner may have changed its key object, and Hadoop would read it afresh. */
  private void readKey(Writable key) throws IOException {
    if (keyCopy.getLength() == 0) {
      DataInputBuffer bytes = input.getKey();
      keyCopy.set(bytes.getData(), bytes.getPosition(), bytes.getLength() - bytes.getPosition());
    }
    keyBytes.reset(keyCopy.getBytes(), keyCopy.getLength());
    key.readFields(keyBytes);
  }

  @SuppressWarnings("IterableAndIterator") // As in Hadoop, a second loop finds no values left.
  private final class Values implements Iterable<Object>, ReduceContext.ValueIterator<Object> {
    private final ReduceContext.ValueIterator<Object> hadoops;

    Values(ReduceContext.ValueIterator<Object> hadoops) {
      this.hadoops = hadoops;
    }

    @Override
    public Iterator<Object> iterator() {
      return this;
    }

    @Override
    public boolean hasNext() {
      return hadoops.hasNext();
    }

    @Override
    public Object next() {
      if (inSeries && input.isWithinSeries()) {
        try {
          return takeShortcut();
        } catch (IOException e) {
          throw new RuntimeException("Cannot read the combiner's next value", e);
        }
      }
      Object value = hadoops.next();
      inSeries = mayTakeShortcuts && input.isWithinSeries() && hadoops.hasNext();
      keyCopy.setSize(0);
      return value;
    }

    @Override
    public void remove() {
      hadoops.remove();
    }

    /** Hadoop must see each record that it may have to replay. */
    @Override
    public void mark() throws IOException {
      mayTakeShortcuts = false;
      inSeries = false;
      if (valueLength >= 0) {
        try {
          VALUE_LENGTH.setInt(NewApiContext.this, valueLength);
        } catch (IllegalAccessException e) {
          throw new IOException(e);
        }
      }
      hadoops.mark();
    }

    @Override
    public void reset() throws IOException {
      hadoops.reset();
    }

    @Override
    public void clearMark() throws IOException {
      hadoops.clearMark();
    }

    @Override
    public void resetBackupStore() throws IOException {
      hadoops.resetBackupStore();
    }
  }
}
