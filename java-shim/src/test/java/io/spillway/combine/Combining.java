package io.spillway.combine;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.Differential;
import io.spillway.testing.Outcome;
import io.spillway.testing.RawRecord;
import io.spillway.testing.Records;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;

/** Jobs, data and assertions that the combiner tests share. */
final class Combining {
  static final int PARTITIONS = 3;
  static final String NATIVE = "NATIVE_COMBINER_TASKS";

  /** How many of {@link #words} stock takes per spill: 80% of 1 MB, at 10 + 16 bytes each. */
  static final int PER_SPILL = 32_263;

  /** Both collectors combine these in one run, so even a lawless combiner gives one result. */
  static final Records FEW = words(3_000, 200);

  /** Five spills under stock. */
  static final Records MANY = words(9 * PER_SPILL / 2, 20_000);

  private Combining() {}

  abstract static class NewCombiner extends Reducer<Text, IntWritable, Text, IntWritable> {
    static IntWritable sum(Iterable<IntWritable> values) {
      int sum = 0;
      for (IntWritable value : values) {
        sum += value.get();
      }
      return new IntWritable(sum);
    }

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, sum(values));
    }
  }

  abstract static class OldCombiner extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<Text, IntWritable, Text, IntWritable> {}

  static JobConf job(Class<?> combiner) {
    return job(combiner, IntWritable.class);
  }

  /** Sets only the property of the combiner's own API. */
  static JobConf job(Class<?> combiner, Class<?> valueClass) {
    JobConf conf = Confs.job(Text.class, valueClass, PARTITIONS);
    boolean newApi = Reducer.class.isAssignableFrom(combiner);
    conf.set(newApi ? MRJobConfig.COMBINE_CLASS_ATTR : "mapred.combiner.class", combiner.getName());
    conf.setClassLoader(combiner.getClassLoader());
    return conf;
  }

  static JobConf withMinSpills(JobConf conf, int spills) {
    conf.setInt(MRJobConfig.MAP_COMBINE_MIN_SPILLS, spills);
    return conf;
  }

  static JobConf calledBack(JobConf conf) {
    JobConf copy = new JobConf(conf);
    copy.set("spillway.combiner", "java");
    return copy;
  }

  /** Five digits. */
  static Text word(int number) {
    return new Text(Integer.toString(100_000 + number).substring(1));
  }

  /** Values from 1 to 9 under {@code distinct} keys. */
  static Records words(int count, int distinct) {
    return out -> {
      Random random = new Random(count);
      for (int i = 0; i < count; i++) {
        int key = random.nextInt(distinct);
        out.collect(word(key), new IntWritable(1 + random.nextInt(9)), key % PARTITIONS);
      }
    };
  }

  /** The same records as stock's, in the same order of keys. */
  static Outcome assertSameAsStock(JobConf conf, Records records) throws Exception {
    Outcome ours = Outcome.ofSpillway(conf, records);
    Differential.assertSameOutput(conf, ours, Outcome.ofStock(conf, records));
    return ours;
  }

  /** Summing reducers would reach the same result as with stock, wherever the runs ended. */
  static Outcome assertSameTotals(JobConf conf, Records records) throws Exception {
    return assertSameTotals(conf, records, key -> key);
  }

  static Outcome assertSameTotals(JobConf conf, Records records, UnaryOperator<String> groupOf)
      throws Exception {
    Outcome ours = Outcome.ofSpillway(conf, records);
    assertThat(totals(ours, groupOf)).isEqualTo(totals(Outcome.ofStock(conf, records), groupOf));
    return ours;
  }

  private static Map<String, Long> totals(Outcome outcome, UnaryOperator<String> groupOf) {
    Map<String, Long> totals = new HashMap<>();
    for (int partition = 0; partition < outcome.partitions.size(); partition++) {
      for (RawRecord record : outcome.partitions.get(partition)) {
        String group = partition + "/" + groupOf.apply(record.readKey(new Text()).toString());
        totals.merge(group, (long) record.readValue(new IntWritable()).get(), Long::sum);
      }
    }
    return totals;
  }

  static int[] intValues(Outcome outcome) {
    return outcome.partitions.stream()
        .flatMap(List::stream)
        .mapToInt(record -> record.readValue(new IntWritable()).get())
        .toArray();
  }
}
