package io.spillway.jobs;

import static io.spillway.testing.Samples.word;

import java.io.File;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapred.AvroValue;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Avro brings its own serialization, and a comparator that reads its order from a schema. */
@SuppressWarnings("SameNameButDifferent") // Mapper and Reducer each have a Context.
class AvroTest {
  private static final Schema KEY =
      SchemaBuilder.record("Key")
          .fields()
          .requiredString("name")
          .name("score")
          .orderDescending()
          .type()
          .intType()
          .noDefault()
          .endRecord();

  public static final class Parse
      extends Mapper<LongWritable, Text, AvroKey<GenericRecord>, AvroValue<Long>> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String text = line.toString();
      int space = text.indexOf(' ');
      GenericRecord key =
          new GenericRecordBuilder(KEY)
              .set("name", text.substring(0, space))
              .set("score", Integer.parseInt(text.substring(space + 1)))
              .build();
      context.write(new AvroKey<>(key), new AvroValue<>(offset.get()));
    }
  }

  public static final class Sum
      extends Reducer<AvroKey<GenericRecord>, AvroValue<Long>, String, Long> {
    @Override
    protected void reduce(
        AvroKey<GenericRecord> key, Iterable<AvroValue<Long>> values, Context context)
        throws IOException, InterruptedException {
      long sum = 0;
      for (AvroValue<Long> value : values) {
        sum += value.datum();
      }
      context.write(key.datum().toString(), sum);
    }
  }

  @Test
  void recordKeysAreOrderedByTheirSchema(@TempDir File folder) throws Exception {
    LocalJobs jobs = new LocalJobs(folder);
    jobs.writeInput(
        40_000, random -> word(random, 1 + random.nextInt(2)) + " " + (random.nextInt(400) - 200));
    jobs.assertAsStock((conf, output) -> {
      Job job = Job.getInstance(conf);
      job.setMapperClass(Parse.class);
      job.setReducerClass(Sum.class);
      AvroJob.setMapOutputKeySchema(job, KEY);
      AvroJob.setMapOutputValueSchema(job, Schema.create(Schema.Type.LONG));
      jobs.complete(job, output);
    });
  }
}
