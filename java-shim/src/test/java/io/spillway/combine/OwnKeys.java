package io.spillway.combine;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.io.WritableComparable;

/** A plain key class of a job's own, and the ways in which real ones stray from it. */
final class OwnKeys {
  private OwnKeys() {}

  static class Key implements WritableComparable<Key> {
    int number;
    int age;

    Key() {}

    Key(int number) {
      this.number = number;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(number);
      out.writeInt(age);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readInt();
      age = in.readInt();
    }

    @Override
    public int compareTo(Key other) {
      return Integer.compare(number, other.number);
    }
  }

  static class Counted extends Key {
    static final AtomicInteger READS = new AtomicInteger();
    static final AtomicInteger WRITES = new AtomicInteger();

    Counted() {}

    Counted(int number) {
      super(number);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      WRITES.incrementAndGet();
      super.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      READS.incrementAndGet();
      super.readFields(in);
    }
  }

  static class NeverEqual extends Key {
    NeverEqual() {}

    NeverEqual(int number) {
      super(number);
    }

    @Override
    public int compareTo(Key other) {
      return number < other.number ? -1 : 1;
    }
  }

  /** As a key with a NaN is. */
  static class OneUnequal extends Key {
    OneUnequal() {}

    OneUnequal(int number) {
      super(number);
    }

    @Override
    public int compareTo(Key other) {
      return number == 250 && other.number == 250 ? 1 : super.compareTo(other);
    }
  }

  static class ByTens extends Key {
    ByTens() {}

    ByTens(int number) {
      super(number);
    }

    @Override
    public int compareTo(Key other) {
      return Integer.compare(number / 10, other.number / 10);
    }
  }

  static class Ageing extends Key {
    Ageing() {}

    Ageing(int number) {
      super(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      age++;
    }
  }

  /** As a key is whose {@code readFields} adds to a list without clearing it. */
  static class Accumulating extends Key {
    private int reads;

    Accumulating() {}

    Accumulating(int number) {
      super(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      age = reads++;
    }
  }
}
