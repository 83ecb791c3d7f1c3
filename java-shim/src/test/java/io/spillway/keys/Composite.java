package io.spillway.keys;

import static io.spillway.testing.Samples.bytes;
import static io.spillway.testing.Samples.word;

import io.spillway.testing.KeyKind;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableUtils;

/** A key with a field of each kind that people write. Fields repeat, so each decides some ties. */
public final class Composite implements WritableComparable<Composite> {
  final Text text = new Text();
  final BytesWritable blob = new BytesWritable();
  int integer;
  long wide;
  String utf;
  float single;
  double real;
  long variable;
  short narrow;
  byte tiny;
  boolean flag;

  static Composite next(Random random) {
    Composite key = new Composite();
    key.integer = (int) KeyKind.edgyLong(oneOf(random, 40));
    key.text.set(word(oneOf(random, 6), random.nextInt(4) * 4));
    key.wide = KeyKind.edgyLong(oneOf(random, 40));
    key.utf = word(oneOf(random, 6), random.nextInt(4) * 3);
    key.single = (float) KeyKind.edgyDouble(oneOf(random, 40));
    key.real = KeyKind.edgyDouble(oneOf(random, 40));
    key.blob.set(new BytesWritable(bytes(oneOf(random, 6), random.nextInt(4) * 3)));
    key.variable = KeyKind.edgyLong(oneOf(random, 40));
    key.narrow = (short) KeyKind.edgyLong(oneOf(random, 40));
    key.tiny = (byte) random.nextInt();
    key.flag = random.nextBoolean();
    return key;
  }

  /** One of so many fixed sequences of random numbers. */
  private static Random oneOf(Random random, int sequences) {
    return new Random(new SplittableRandom(random.nextInt(sequences)).nextLong());
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(integer);
    text.write(out);
    out.writeLong(wide);
    out.writeUTF(utf);
    out.writeFloat(single);
    out.writeDouble(real);
    blob.write(out);
    WritableUtils.writeVLong(out, variable);
    out.writeShort(narrow);
    out.writeByte(tiny);
    out.writeBoolean(flag);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    integer = in.readInt();
    text.readFields(in);
    wide = in.readLong();
    utf = in.readUTF();
    single = in.readFloat();
    real = in.readDouble();
    blob.readFields(in);
    variable = WritableUtils.readVLong(in);
    narrow = in.readShort();
    tiny = in.readByte();
    flag = in.readBoolean();
  }

  @Override
  public int compareTo(Composite other) {
    int byText = text.compareTo(other.text);
    return byText != 0 ? byText : Long.compare(other.wide, wide);
  }
}
