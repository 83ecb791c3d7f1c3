package io.spillway.bench;

import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.hadoop.io.AvroKeyComparator;
import org.apache.avro.hadoop.io.AvroSerialization;
import org.apache.avro.mapred.AvroKey;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSecondaryKeyComparator;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.partitioners.SecondaryKeyPartitioner;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.io.NullableTuple;
import org.apache.pig.impl.util.ObjectSerializer;

/** Mappers that use frameworks' own key classes, set up as those frameworks set them up. */
final class ClientKeys {
  private static final int USERS = 200_000;
  private static final long FIRST_TIME = 1_700_000_000_000L;
  private static final int TIMES = 1_000_000_000;

  private ClientKeys() {}

  /** A record of a long, a string that is null one time in ten, and another long. */
  static final class Avro implements Mappers.Mapper {
    private final Schema schema =
        SchemaBuilder.record("Event")
            .fields()
            .requiredLong("user")
            .optionalString("page")
            .requiredLong("time")
            .endRecord();

    @Override
    public void configure(JobConf job) {
      job.setMapOutputKeyClass(AvroKey.class);
      job.setOutputKeyComparatorClass(AvroKeyComparator.class);
      AvroSerialization.setKeyWriterSchema(job, schema);
      AvroSerialization.setKeyReaderSchema(job, schema);
      AvroSerialization.addToConfiguration(job);
    }

    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = Mappers.random(job);
      GenericRecord event = new GenericData.Record(schema);
      AvroKey<GenericRecord> key = new AvroKey<>(event);
      LongWritable value = new LongWritable();
      for (long row = 0; row < size; row++) {
        event.put(0, random.nextLong(USERS));
        event.put(1, random.nextInt(10) == 0 ? null : "page" + random.nextInt(1_000));
        event.put(2, FIRST_TIME + random.nextInt(TIMES));
        value.set(row);
        out.collect(key, value);
      }
    }
  }

  /** What Pig shuffles for an ORDER by a long inside a GROUP by a string. */
  static final class Pig implements Mappers.Mapper {
    @Override
    public void configure(JobConf job) throws IOException {
      job.setMapOutputKeyClass(NullableTuple.class);
      job.setMapOutputValueClass(NullableTuple.class);
      job.setOutputKeyComparatorClass(PigSecondaryKeyComparator.class);
      job.set(MRJobConfig.PARTITIONER_CLASS_ATTR, SecondaryKeyPartitioner.class.getName());
      job.setInt("pig.reduce.key.type", DataType.CHARARRAY);
      job.set("pig.secondarySortOrder", ObjectSerializer.serialize(new boolean[] {true}));
    }

    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = Mappers.random(job);
      Tuple userAndTime = TupleFactory.getInstance().newTuple(2);
      Tuple rest = TupleFactory.getInstance().newTuple(1);
      NullableTuple key = new NullableTuple(userAndTime);
      NullableTuple value = new NullableTuple(rest);
      for (long row = 0; row < size; row++) {
        userAndTime.set(0, "user" + random.nextInt(USERS));
        userAndTime.set(1, FIRST_TIME + random.nextInt(TIMES));
        rest.set(0, row);
        out.collect(key, value);
      }
    }
  }
}
