package io.spillway.order;

import io.spillway.order.KeyOrder.Field;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** Notes the calls with which one key writes itself, and reads them as fields. */
final class WriteRecorder implements DataOutput {
  /** Identifiers and hashes are this short; a longer array is unlikely to have a fixed length. */
  private static final int LONGEST_FIXED_ARRAY = 32;

  /** {@link Field#REST} stands for an array. */
  private final List<Field> calls = new ArrayList<>();

  /** The integer that was written, or the array's length. */
  private final List<Integer> numbers = new ArrayList<>();

  /**
   * @param vints whether single bytes are taken for vints, where they can be
   */
  List<Field> fields(boolean vints) throws IOException {
    List<Field> fields = new ArrayList<>();
    for (int at = 0; at < calls.size(); ) {
      Field field = calls.get(at);
      int number = numbers.get(at);
      byte[] vint = field == Field.BYTE ? vintAt(at) : null;
      if (vint != null && isArray(at + vint.length, WritableComparator.readVLong(vint, 0))) {
        fields.add(Field.TEXT);
        at += vint.length + 1;
      } else if (vint != null && vints) {
        fields.add(Field.VLONG);
        at += vint.length;
      } else if ((field == Field.INT || field == Field.SHORT) && isArray(at + 1, number)) {
        fields.add(field == Field.INT ? Field.BYTES : Field.UTF);
        at += 2;
      } else if (field != Field.REST) {
        fields.add(field);
        at++;
      } else if (++at < calls.size() && number <= LONGEST_FIXED_ARRAY) {
        for (int left = number; left > 0; left -= left >= 8 ? 8 : left >= 4 ? 4 : 1) {
          fields.add(left >= 8 ? Field.LONG : left >= 4 ? Field.INT : Field.BYTE);
        }
      } else {
        fields.add(Field.REST);
        break;
      }
    }
    return fields;
  }

  private byte[] vintAt(int at) {
    byte[] vint = new byte[WritableUtils.decodeVIntSize(numbers.get(at).byteValue())];
    for (int i = 0; i < vint.length; i++) {
      if (at + i == calls.size() || calls.get(at + i) != Field.BYTE) {
        return null;
      }
      vint[i] = numbers.get(at + i).byteValue();
    }
    return vint;
  }

  private boolean isArray(int at, long length) {
    return at < calls.size() && calls.get(at) == Field.REST && numbers.get(at) == length;
  }

  private void note(Field call, int number) {
    calls.add(call);
    numbers.add(number);
  }

  @Override
  public void write(int value) {
    note(Field.BYTE, value);
  }

  @Override
  public void write(byte[] bytes) {
    note(Field.REST, bytes.length);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    note(Field.REST, length);
  }

  @Override
  public void writeBoolean(boolean value) {
    note(Field.BYTE, value ? 1 : 0);
  }

  @Override
  public void writeByte(int value) {
    note(Field.BYTE, value);
  }

  @Override
  public void writeShort(int value) {
    note(Field.SHORT, value);
  }

  @Override
  public void writeChar(int value) {
    note(Field.SHORT, value);
  }

  @Override
  public void writeInt(int value) {
    note(Field.INT, value);
  }

  @Override
  public void writeLong(long value) {
    note(Field.LONG, 0);
  }

  @Override
  public void writeFloat(float value) {
    note(Field.FLOAT, 0);
  }

  @Override
  public void writeDouble(double value) {
    note(Field.DOUBLE, 0);
  }

  @Override
  public void writeBytes(String text) {
    note(Field.REST, text.length());
  }

  @Override
  public void writeChars(String text) {
    note(Field.REST, 2 * text.length());
  }

  @Override
  public void writeUTF(String text) {
    note(Field.UTF, 0);
  }
}
