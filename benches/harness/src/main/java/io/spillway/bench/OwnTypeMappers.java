package io.spillway.bench;

import static io.spillway.bench.Mappers.random;

import io.spillway.bench.Mappers.Mapper;
import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;

/** Mappers whose keys or values are classes of the job's own. */
final class OwnTypeMappers {
  static final String DISTINCT_KEYS = "bench.distinct.keys";

  private OwnTypeMappers() {}

  /** Visits by 200,000 users, at random times. */
  static final class Visits implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      UserClasses.Visit key = new UserClasses.Visit();
      IntWritable value = new IntWritable();
      for (long row = 0; row < size; row++) {
        key.user.set("user" + random.nextInt(200_000));
        key.time = 1_700_000_000_000L + random.nextInt(1_000_000_000);
        value.set((int) row);
        out.collect(key, value);
      }
    }
  }

  /** Pairs of integers, as in Hadoop's secondary sort example. */
  static final class Pairs implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      UserClasses.Pair key = new UserClasses.Pair();
      IntWritable value = new IntWritable();
      for (long row = 0; row < size; row++) {
        key.first = random.nextInt(1_000_000);
        key.second = random.nextInt();
        value.set(key.second);
        out.collect(key, value);
      }
    }
  }

  /** Ones, under 2,000 pages times 100 countries. */
  static final class Routes implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      UserClasses.Route key = new UserClasses.Route();
      LongWritable one = new LongWritable(1);
      for (long row = 0; row < size; row++) {
        key.page = "page" + random.nextInt(2_000);
        key.country = "country" + random.nextInt(100);
        out.collect(key, one);
      }
    }
  }

  /** Documents under 100 numbers, which differ only at their ends. */
  static final class Documents implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      UserClasses.Document key = new UserClasses.Document();
      IntWritable value = new IntWritable();
      for (long row = 0; row < size; row++) {
        key.number = random.nextInt(100);
        Mappers.fillWithLetters(key.data, key.data.length - 8, key.data.length, random);
        value.set((int) row);
        out.collect(key, value);
      }
    }
  }

  /** Single measurements under {@link #DISTINCT_KEYS} keys; for Streaming, ones as text. */
  static final class Tallies implements Mapper {
    @Override
    public void run(JobConf job, long size, OutputCollector<Object, Object> out)
        throws IOException {
      SplittableRandom random = random(job);
      int keys = job.getInt(DISTINCT_KEYS, 0);
      Text key = new Text();
      Combiners.Tally tally = new Combiners.Tally();
      tally.count = 1;
      tally.padding = new byte[job.getInt(Mappers.VALUE_BYTES, 0)];
      Object value = job.getMapOutputValueClass() == Text.class ? new Text("1") : tally;
      for (long row = 0; row < size; row++) {
        key.set("key" + random.nextInt(keys));
        tally.sum = random.nextInt(1_000);
        out.collect(key, value);
      }
    }
  }
}
