package io.spillway.order;

import io.spillway.order.KeyOrder.Field;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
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

  /** The first call of the next field, and of the one after the field last peeked at. */
  private int next;

  private int afterPeeked;

  /** The next field, or null at the end. With {@code vints}, bytes are read as one if they can. */
  Field peek(boolean vints) throws IOException {
    Field call = callAt(next);
    byte[] vint = call == Field.BYTE ? vintAt(next) : null;
    afterPeeked = next + 1;
    if (vint != null && isArray(next + vint.length, WritableComparator.readVLong(vint, 0))) {
      afterPeeked += vint.length;
      return Field.TEXT;
    }
    if (vint != null && vints) {
      afterPeeked = next + vint.length;
      return Field.VLONG;
    }
    if ((call == Field.INT || call == Field.SHORT) && isArray(next + 1, numbers.get(next))) {
      afterPeeked++;
      return call == Field.INT ? Field.BYTES : Field.UTF;
    }
    if (call == Field.REST && afterPeeked < calls.size() && splitFixedArray()) {
      return calls.get(next);
    }
    return call;
  }

  Field callAfterPeeked() {
    return callAt(afterPeeked);
  }

  void skipPeeked() {
    next = afterPeeked;
  }

  private Field callAt(int at) {
    return at < calls.size() ? calls.get(at) : null;
  }

  /** Replaces a short array that has no length before it with numbers of the same size. */
  private boolean splitFixedArray() {
    int length = numbers.get(next);
    if (length == 0 || length % 4 != 0 || length > LONGEST_FIXED_ARRAY) {
      return false;
    }
    calls.remove(next);
    numbers.remove(next);
    calls.addAll(next, Collections.nCopies(length / 4, Field.INT));
    numbers.addAll(next, Collections.nCopies(length / 4, -1));
    return true;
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
