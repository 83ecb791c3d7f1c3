package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.testing.Confs;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedValue;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.Random;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SerializationTest {
  private final JobConf scripted = Confs.job(IntWritable.class, ScriptedValue.class, 1);

  @Test
  void javaSerializationWorksForKeysAndValues() throws Exception {
    JobConf conf = Confs.job(String.class, Long.class, 2);
    conf.set(CommonConfigurationKeys.IO_SERIALIZATIONS_KEY, JavaSerialization.class.getName());
    conf.setOutputKeyComparatorClass(JavaSerializationComparator.class);
    assertAsStock(
        conf,
        out -> {
          Random random = new Random(1);
          for (long i = 0; i < 10_000; i++) {
            out.collect(word(random, 3), i, random.nextInt(2));
          }
        });
  }

  @Test
  void aWritableKeyGoesWithAJavaSerializedValue() throws Exception {
    JobConf conf = Confs.job(Text.class, int[].class, 2);
    conf.setStrings(
        CommonConfigurationKeys.IO_SERIALIZATIONS_KEY,
        WritableSerialization.class.getName(),
        JavaSerialization.class.getName());
    assertAsStock(
        conf,
        out ->
            words(20_000, 2)
                .emit((key, value, p) -> out.collect(key, new int[] {value.hashCode()}, p)));
  }

  @Test
  void everyMethodOfDataOutputWritesStocksBytes() throws Exception {
    assertAsStock(scripted, repeated(SerializationTest::writeEveryWay));
  }

  @Test
  void aWritableMayTreatItsOutputAsADataOutputStream() throws Exception {
    assertAsStock(
        scripted,
        repeated(out -> {
          DataOutputStream stream = (DataOutputStream) out;
          stream.writeInt(1);
          try (ObjectOutputStream objects = new ObjectOutputStream(stream)) {
            objects.writeObject("closing the stream does stock no harm");
          }
          stream.flush();
          stream.writeUTF("after");
        }));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 400_000})
  void aMapperMaySkipARecordThatFailedToSerialize(int bytesBeforeFailure) throws Exception {
    IOException failure = new IOException("bad record");
    ScriptedValue bad =
        new ScriptedValue(out -> {
          out.write(new byte[bytesBeforeFailure]);
          throw failure;
        });
    Records good = repeated(out -> out.writeInt(7));
    try (MapRun run = MapRun.spillway(scripted)) {
      good.emit(run);
      assertThat(catchThrowable(() -> run.collect(new IntWritable(), bad, 0))).isSameAs(failure);
      assertMatchesModel(scripted, Outcome.ofSpillway(run, good), good.then(good));
    }
  }

  @Test
  void aValueWrittenByteByByteMayOutgrowTheBuffer() throws Exception {
    ScriptedValue large =
        new ScriptedValue(out -> {
          for (int i = 0; i < 2_500_000; i++) {
            out.writeByte(i % 251);
          }
        });
    Records small = repeated(out -> out.writeInt(7));
    assertAsModel(
        scripted, small.then(out -> out.collect(new IntWritable(5), large, 0)).then(small));
  }

  private static Records repeated(ScriptedValue.Script value) {
    return out -> {
      for (int i = 0; i < 10_000; i++) {
        out.collect(new IntWritable(i * 7919 % 1000), new ScriptedValue(value), 0);
      }
    };
  }

  private static void writeEveryWay(DataOutput out) throws IOException {
    String text = "a\0\u00e9\u20ac\ud83d\ude00\ud800";
    out.write(0x1ff);
    out.write(new byte[] {1, 2, 3});
    out.write(new byte[] {1, 2, 3}, 1, 1);
    out.write(new byte[0]);
    out.writeBoolean(true);
    out.writeByte(-2);
    out.writeShort(0x18765);
    out.writeChar(0xfedc);
    out.writeInt(0x87654321);
    out.writeLong(0x8765432112345678L);
    out.writeFloat(Float.intBitsToFloat(0xffc00001));
    out.writeDouble(Double.longBitsToDouble(0xfff8000000000001L));
    out.writeBytes(text);
    out.writeChars(text);
    out.writeUTF(text);
    WritableUtils.writeVLong(out, -113);
  }
}
