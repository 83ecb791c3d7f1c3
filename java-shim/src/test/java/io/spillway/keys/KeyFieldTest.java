package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Differential.assertSameRecords;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.pick;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;

import io.spillway.testing.Model;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** KeyFieldBasedComparator, on keys of a word, an integer, a decimal and another word. */
class KeyFieldTest {
  private static final int COUNT = 20_000;

  @ParameterizedTest(name = "[{0}]")
  @ValueSource(
      strings = {
        "",
        "-r",
        "-rn",
        "-k1,1",
        "-k2,2n",
        "-k4",
        "-k2,2nr -k1,1",
        "-k 3,3n -k4,4r",
        "-nr -k2,2 -k3,3n",
        "-k1.2,1.3 -k2,3",
        "-k1,9r"
      })
  void optionsAreAsStock(String options) throws Exception {
    assertAsStock(job(options, "\t"), keys("\t", KeyFieldTest::integer));
  }

  @ParameterizedTest
  @ValueSource(strings = {",", "|", " "})
  void theOldApisComparatorHonoursTheSeparator(String separator) throws Exception {
    JobConf conf = job("", separator);
    conf.setKeyFieldComparatorOptions("-k4,4 -k2,2nr");
    assertAsStock(conf, keys(separator, KeyFieldTest::integer));
  }

  @Test
  void aSeparatorOfSeveralBytesMisplacesFieldsAsUnderStock() throws Exception {
    assertAsStock(job("-k2,2 -k1,1r", "::"), keys("::", KeyFieldTest::integer));
  }

  @Test
  void numbersThatOnlyAScanOfDigitsOrdersAreAsStock() throws Exception {
    assertAsStock(
        job("-k2,2n", "\t"),
        keys(
            "\t",
            random ->
                random.nextInt(500) != 0
                    ? integer(random)
                    : pick(
                        random,
                        "1.0",
                        "-0",
                        "0.00",
                        "12345678901234567890" + random.nextInt(100))));
  }

  /** With such fields the comparator is no total order, so only the records can be compared. */
  @ParameterizedTest
  @CsvSource({"'-k2,2n', 01", "'-k2,2n', 1e3", "'-k2,2n', ''", "'-k5,5', 1", "'-k4.9r', 1"})
  void oddAndMissingFieldsLoseNoRecord(String options, String oddNumber) throws Exception {
    JobConf conf = job(options, "\t");
    Records records =
        keys("\t", random -> random.nextInt(100) == 0 ? oddNumber : integer(random))
            .then(out -> out.collect(new Text(), new IntWritable(), 0));
    assertSameRecords(
        Outcome.ofSpillway(conf, records).partitions, new Model(conf, records).partitions);
  }

  private static JobConf job(String options, String separator) {
    JobConf conf = wordJob(2);
    conf.setOutputKeyComparatorClass(KeyFieldBasedComparator.class);
    conf.set(KeyFieldBasedComparator.COMPARATOR_OPTIONS, options);
    conf.set(MRJobConfig.MAP_OUTPUT_KEY_FIELD_SEPARATOR, separator);
    return conf;
  }

  private static String integer(Random random) {
    return Integer.toString(random.nextInt() >> (16 + random.nextInt(14)));
  }

  private static Records keys(String separator, Function<Random, String> secondField) {
    return numbered(
        COUNT,
        2,
        random ->
            new Text(
                String.join(
                    separator,
                    word(random, 3 + random.nextInt(2)),
                    secondField.apply(random),
                    Double.toString((random.nextInt(4000) - 2000) / 8.0),
                    word(random, 1 + random.nextInt(2)))));
  }
}
