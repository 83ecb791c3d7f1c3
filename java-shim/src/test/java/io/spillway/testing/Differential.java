package io.spillway.testing;

import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_BYTES;
import static org.apache.hadoop.mapreduce.TaskCounter.MAP_OUTPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.SPILLED_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;

/** Asserts that Spillway's output is "as stock". Each method that runs it returns its outcome. */
public final class Differential {
  private Differential() {}

  /** For jobs without a combiner: {@link #assertAsModel}, and the same output as stock's. */
  public static Outcome assertAsStock(JobConf conf, Records records) throws Exception {
    Outcome ours = assertAsModel(conf, records);
    assertSameOutput(conf, ours, Outcome.ofStock(conf, records));
    return ours;
  }

  /** For jobs without a combiner, where running stock would only take time. */
  public static Outcome assertAsModel(JobConf conf, Records records) throws Exception {
    Outcome ours = Outcome.ofSpillway(conf, records);
    assertMatchesModel(conf, ours, records);
    return ours;
  }

  /** Exactly the emitted records, in the job's order, identical keys in the order of emission. */
  public static void assertMatchesModel(JobConf conf, Outcome ours, Records records)
      throws Exception {
    Model model = new Model(conf, records);
    assertSorted(conf, ours.partitions);
    assertSameWhenSorted(ours.partitions, model.partitions, RawRecord.BY_KEY_BYTES);
    assertThat(ours.counter(MAP_OUTPUT_RECORDS)).as("records").isEqualTo(model.records());
    assertThat(ours.counter(MAP_OUTPUT_BYTES)).as("bytes").isEqualTo(model.bytes());
    assertThat(ours.counter(SPILLED_RECORDS)).as("spilled").isGreaterThanOrEqualTo(model.records());
  }

  /** The same records in each partition, and at each position keys that the job calls equal. */
  public static void assertSameOutput(JobConf conf, Outcome ours, Outcome stock) {
    assertSameRecords(ours.partitions, stock.partitions);
    RawComparator<?> comparator = conf.getOutputKeyComparator();
    for (int partition = 0; partition < ours.partitions.size(); partition++) {
      assertPairwiseEqual(
          partition,
          ours.partitions.get(partition),
          stock.partitions.get(partition),
          (a, b) -> a.compareKeys(comparator, b));
    }
    assertThat(ours.counter(MAP_OUTPUT_RECORDS)).isEqualTo(stock.counter(MAP_OUTPUT_RECORDS));
  }

  /** The same records in each partition, in any order. */
  public static void assertSameRecords(
      List<List<RawRecord>> actual, List<List<RawRecord>> expected) {
    assertSameWhenSorted(actual, expected, RawRecord.BY_BYTES);
  }

  /**
   * For an output too large to hold: each partition is in order, and a checksum of its records is
   * that of {@code records}.
   */
  public static void assertStreamsAsModel(JobConf conf, MapOutput output, Records records)
      throws Exception {
    output.assertFetchable();
    long[] balance = new long[conf.getNumReduceTasks()];
    Model.serialize(conf, records, (record, partition) -> balance[partition] += checksum(record));
    RawComparator<?> comparator = conf.getOutputKeyComparator();
    RawRecord[] previous = new RawRecord[balance.length];
    output.scan((record, partition) -> {
      if (previous[partition] != null && previous[partition].compareKeys(comparator, record) > 0) {
        fail("Partition %d is out of order: %s, then %s", partition, previous[partition], record);
      }
      previous[partition] = record;
      balance[partition] -= checksum(record);
    });
    assertThat(balance).as("checksums of the emitted records, less the output's").containsOnly(0);
  }

  /** Never zero, so that a lost empty record shows too. */
  private static long checksum(RawRecord record) {
    CRC32 crc = new CRC32();
    crc.update(record.key);
    crc.update(record.value);
    return crc.getValue() + 1;
  }

  public static void assertSorted(JobConf conf, List<List<RawRecord>> partitions) {
    RawComparator<?> comparator = conf.getOutputKeyComparator();
    for (int partition = 0; partition < partitions.size(); partition++) {
      List<RawRecord> records = partitions.get(partition);
      for (int i = 1; i < records.size(); i++) {
        if (records.get(i - 1).compareKeys(comparator, records.get(i)) > 0) {
          fail(
              "Partition %d is out of order at record %d: %s, then %s",
              partition, i, records.get(i - 1), records.get(i));
        }
      }
    }
  }

  /** The sort is stable, so records that {@code order} calls equal must be in the same sequence. */
  private static void assertSameWhenSorted(
      List<List<RawRecord>> actual, List<List<RawRecord>> expected, Comparator<RawRecord> order) {
    assertThat(actual.size()).as("partitions").isEqualTo(expected.size());
    for (int partition = 0; partition < actual.size(); partition++) {
      assertPairwiseEqual(
          partition,
          sorted(actual.get(partition), order),
          sorted(expected.get(partition), order),
          RawRecord.BY_BYTES);
    }
  }

  /** Reports the first difference alone: the lists may hold millions of records. */
  private static void assertPairwiseEqual(
      int partition, List<RawRecord> actual, List<RawRecord> expected, Comparator<RawRecord> by) {
    assertThat(actual.size()).as("records in partition %d", partition).isEqualTo(expected.size());
    for (int i = 0; i < actual.size(); i++) {
      if (by.compare(actual.get(i), expected.get(i)) != 0) {
        fail(
            "Partition %d has %s where %s was expected", partition, actual.get(i), expected.get(i));
      }
    }
  }

  private static List<RawRecord> sorted(List<RawRecord> records, Comparator<RawRecord> order) {
    List<RawRecord> copy = new ArrayList<>(records);
    copy.sort(order);
    return copy;
  }
}
