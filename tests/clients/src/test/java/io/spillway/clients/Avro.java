package io.spillway.clients;

import static io.spillway.clients.Query.ordered;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapred.AvroValue;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Sums the cents of each Avro record key. A query lists that record's fields. */
@SuppressWarnings("SameNameButDifferent") // Mapper and Reducer each have a Context.
final class Avro extends PlainClient {
  private static final List<String> COLUMNS =
      Arrays.asList("id", "visitor", "page", "country", "millis", "cents");

  @Override
  public List<Query> queries() {
    return Arrays.asList(
        ordered(
            "nullable",
            GUESSED,
            "{'name': 'visitor', 'type': 'long'}, {'name': 'country', 'type': ['null', 'string']},"
                + "{'name': 'millis', 'type': 'long'}"),
        ordered(
            "descending",
            GUESSED,
            "{'name': 'page', 'type': 'string'},"
                + "{'name': 'cents', 'type': 'long', 'order': 'descending'}"));
  }

  @Override
  public void run(Query query, Path output) throws Exception {
    String key = "{'type': 'record', 'name': 'Key', 'fields': [" + query.text + "]}";
    Job job = Job.getInstance(conf);
    job.setMapperClass(Parse.class);
    job.setReducerClass(Sum.class);
    AvroJob.setMapOutputKeySchema(job, new Schema.Parser().parse(key.replace('\'', '"')));
    AvroJob.setMapOutputValueSchema(job, Schema.create(Schema.Type.LONG));
    FileInputFormat.setInputPaths(job, tables.visits.toString());
    FileOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(output.toUri()));
    if (!job.waitForCompletion(false)) {
      throw new IOException(query.text);
    }
  }

  static final class Parse
      extends Mapper<LongWritable, Text, AvroKey<GenericRecord>, AvroValue<Long>> {
    private GenericRecord key;

    @Override
    protected void setup(Context context) {
      key = new GenericData.Record(AvroJob.getMapOutputKeySchema(context.getConfiguration()));
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] row = line.toString().split("\t", -1);
      for (Schema.Field field : key.getSchema().getFields()) {
        String cell = row[COLUMNS.indexOf(field.name())];
        if (field.schema().getType() == Schema.Type.LONG) {
          key.put(field.pos(), Long.valueOf(cell));
        } else {
          key.put(field.pos(), cell.isEmpty() ? null : cell);
        }
      }
      Long cents = Long.valueOf(row[COLUMNS.indexOf("cents")]);
      context.write(new AvroKey<>(key), new AvroValue<>(cents));
    }
  }

  static final class Sum extends Reducer<AvroKey<GenericRecord>, AvroValue<Long>, String, Long> {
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
}
