package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.pick;
import static io.spillway.testing.Samples.word;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.Outcome;
import io.spillway.testing.ScriptedComparator;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.hadoop.io.AvroKeyComparator;
import org.apache.avro.hadoop.io.AvroSerialization;
import org.apache.avro.mapred.AvroKey;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.io.GenericWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that a framework serializes are as stock, and their order is guessed. */
class FrameworkKeysTest {
  private static final int COUNT = 8000;

  /** Keeps the schema from Spillway, which then has only the bytes. */
  public static final class SecretiveComparator extends Configured
      implements RawComparator<AvroKey<Object>> {
    private final AvroKeyComparator<Object> avro = new AvroKeyComparator<>();

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      if (avro.getConf() == null) {
        avro.setConf(getConf());
      }
      return avro.compare(a, aStart, aLength, b, bStart, bLength);
    }

    @Override
    public int compare(AvroKey<Object> unusedA, AvroKey<Object> unusedB) {
      throw new UnsupportedOperationException();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'long' / ['null','string'] / 'long','order':'descending'",
        "'string','order':'ignore' / 'double' / 'boolean' / 'bytes'",
        "['float','null'],'order':'descending' / ['null','int','string']",
        "{'type':'enum','name':'E','symbols':['B','A']} / {'type':'fixed','name':'F','size':3}",
        "{'type':'record','name':'R','fields':[{'name':'a','type':'int','order':'descending'},"
            + "{'name':'b','type':'string'}]},'order':'descending' / 'int'",
        "'int' / 'long' / {'type':'array','items':'long'}"
      })
  void avroKeysAreGuessedWithTheirSchemaAndWithout(String fields) throws Exception {
    StringBuilder members = new StringBuilder();
    for (String field : fields.split(" / ", -1)) {
      members.append(",{'name':'f" + members.length() + "','type':" + field + "}");
    }
    String json = "{'type':'record','name':'Key','fields':[" + members.substring(1) + "]}";
    Schema schema = new Schema.Parser().parse(json.replace('\'', '"'));
    JobConf conf = Confs.job(AvroKey.class, IntWritable.class, 1);
    AvroSerialization.addToConfiguration(conf);
    AvroSerialization.setKeyWriterSchema(conf, schema);
    AvroSerialization.setKeyReaderSchema(conf, schema);

    conf.setOutputKeyComparatorClass(AvroKeyComparator.class);
    assertGuessed(conf, random -> new AvroKey<>(datum(schema, random)));
    conf.setOutputKeyComparatorClass(SecretiveComparator.class);
    assertGuessed(conf, random -> new AvroKey<>(datum(schema, random)));
  }

  private static Object datum(Schema schema, Random random) {
    int number = (random.nextInt(40) - 20) * 300;
    switch (schema.getType()) {
      case RECORD:
        GenericData.Record record = new GenericData.Record(schema);
        schema.getFields().forEach(field -> record.put(field.pos(), datum(field.schema(), random)));
        return record;
      case UNION:
        return datum(schema.getTypes().get(random.nextInt(schema.getTypes().size())), random);
      case ARRAY:
        return Collections.singletonList(datum(schema.getElementType(), random));
      case ENUM:
        return new GenericData.EnumSymbol(schema, pick(random, "A", "B"));
      case FIXED:
        return new GenericData.Fixed(
            schema, new byte[] {(byte) number, 0, (byte) random.nextInt()});
      case STRING:
        return word(random, random.nextInt(6));
      case BYTES:
        return ByteBuffer.wrap(new Text(word(random, random.nextInt(6))).copyBytes());
      case INT:
        return number;
      case LONG:
        return (long) number * number * number;
      case FLOAT:
        return number / 7f;
      case DOUBLE:
        return number / 7d;
      case BOOLEAN:
        return number < 0;
      default:
        return null;
    }
  }

  public static final class Either extends GenericWritable {
    @Override
    @SuppressWarnings({"unchecked", "rawtypes"})
    protected Class<? extends Writable>[] getTypes() {
      return new Class[] {Text.class, LongWritable.class, IntWritable.class};
    }

    @SuppressWarnings("unchecked")
    int compareTo(Either other) {
      int byType = typeNumber() - other.typeNumber();
      return byType != 0 ? byType : ((WritableComparable<Writable>) get()).compareTo(other.get());
    }

    private int typeNumber() {
      return Arrays.asList(getTypes()).indexOf(get().getClass());
    }
  }

  @Test
  void aGenericWritableIsGuessed() throws Exception {
    JobConf conf = Confs.job(Either.class, IntWritable.class, 1);
    ScriptedComparator.install(conf, Either::compareTo);
    assertGuessed(
        conf,
        random -> {
          Either key = new Either();
          Text text = new Text(word(random, 1 + random.nextInt(9)));
          key.set(
              pick(
                  random,
                  text,
                  new LongWritable(random.nextLong()),
                  new IntWritable(random.nextInt())));
          return key;
        });
  }

  public static final class Visit implements Serializable, Comparable<Visit> {
    private static final long serialVersionUID = 1;

    String user;
    long time;

    @Override
    public int compareTo(Visit other) {
      int byUser = user.compareTo(other.user);
      return byUser != 0 ? byUser : Long.compare(other.time, time);
    }
  }

  @Test
  void aKeyInJavasSerializationIsGuessed() throws Exception {
    JobConf conf = Confs.job(Visit.class, IntWritable.class, 1);
    conf.setStrings(
        CommonConfigurationKeysPublic.IO_SERIALIZATIONS_KEY,
        WritableSerialization.class.getName(),
        JavaSerialization.class.getName());
    conf.setOutputKeyComparatorClass(JavaSerializationComparator.class);
    assertGuessed(
        conf,
        random -> {
          Visit key = new Visit();
          key.user = word(random, 1 + random.nextInt(3));
          key.time = random.nextLong();
          return key;
        });
  }

  private static void assertGuessed(JobConf conf, Function<Random, ?> keys) throws Exception {
    conf.setInt(MRJobConfig.IO_SORT_MB, 8);
    Outcome outcome = assertAsStock(conf, numbered(COUNT, 1, keys));
    assertThat(outcome.log.containing("order guessed and checked")).hasSize(1);
  }
}
