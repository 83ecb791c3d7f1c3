package io.spillway.tools.diff;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.fold.Fold;
import io.spillway.tools.probe.InputDigest;
import io.spillway.tools.probe.Receipt;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Records are written as {@code key=value}, with spaces between them. */
class InputDiffTest {
  private static final Configuration CONF = new Configuration();

  @TempDir File folder;
  private RawComparator<?> comparator = new Text.Comparator();
  private Fold fold;
  private int runs;

  private InputDiff diff(String expected, String actual) throws IOException {
    InputDiff diff = new InputDiff();
    diff.add("reducer 0", receipt(expected), receipt(actual), CONF);
    return diff;
  }

  private Receipt receipt(String records) throws IOException {
    InputDigest digest = new InputDigest(comparator, fold);
    for (String record : records.split(" ", -1)) {
      if (!record.isEmpty()) {
        String[] parts = record.split("=", -1);
        digest.add(bytes(new Text(parts[0])), bytes(new IntWritable(Integer.parseInt(parts[1]))));
      }
    }
    TaskAttemptID attempt = new TaskAttemptID("test", 1, TaskType.REDUCE, 0, 0);
    Path receipts = new Path(new File(folder, "run-" + runs++).toURI());
    digest.finish(Text.class).save(receipts, attempt, CONF);
    return Receipt.load(receipts, attempt.getJobID().toString(), 0, CONF);
  }

  /** Not at the array's start, as in a batch. */
  private static DataInputBuffer bytes(Writable object) throws IOException {
    DataOutputBuffer out = new DataOutputBuffer();
    out.writeByte(7);
    object.write(out);
    DataInputBuffer in = new DataInputBuffer();
    in.reset(out.getData(), 1, out.getLength() - 1);
    return in;
  }

  @ParameterizedTest
  @CsvSource({
    "a=1 b=1 b=2 c=3, IDENTICAL",
    "a=1 b=2 b=1 c=3, REORDERED",
    "b=1 b=2 a=1 c=3, DIFFERENT",
    "a=1 b=1 c=3 b=2, DIFFERENT",
    "a=1 b=1 b=3 c=2, DIFFERENT",
    "a=1 b=3 c=3, DIFFERENT",
    "a=1 b=1 b=2 b=2 c=3, DIFFERENT",
    "a=1 b=1 b=2 d=3, DIFFERENT",
    "a=1 b=1 b=2, DIFFERENT",
    "'', DIFFERENT",
  })
  void keysCountInOrderAndValuesAsABag(String actual, Verdict verdict) throws IOException {
    assertThat(diff("a=1 b=1 b=2 c=3", actual).verdict).isEqualTo(verdict);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, -1})
  void keysThatTieMayComeInAnyOrderWhateverTheComparatorSaysOfATie(int tie) throws IOException {
    comparator =
        new WritableComparator(Text.class, true) {
          @Override
          @SuppressWarnings("rawtypes")
          public int compare(WritableComparable a, WritableComparable b) {
            int order = a.toString().compareToIgnoreCase(b.toString());
            return order == 0 ? tie : order;
          }
        };
    assertThat(diff("a=1 A=2 a=3 b=1", "A=2 a=3 a=1 b=1").verdict).isEqualTo(Verdict.REORDERED);
    assertThat(diff("a=1 A=2 b=1", "a=2 A=1 b=1").verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff("a=1 A=2 b=1", "a=1 b=1 A=2").verdict).isEqualTo(Verdict.DIFFERENT);
  }

  @ParameterizedTest
  @CsvSource({
    "SUM, 0, a=1 a=2 b=4, a=3 b=4, REORDERED",
    "SUM, 0, a=1 a=2 b=4, a=4 b=3, DIFFERENT",
    "SUM, 0, a=0 b=4, b=4, DIFFERENT",
    "SUM, 0, a=0, b=0, DIFFERENT",
    "SUM, 0, a=-1294967296, a=2000000000 a=1000000000, REORDERED",
    "MAX, 0, a=-5 b=2 b=7, a=0 b=7, REORDERED",
    "MAX, 0, b=2 b=7, b=2, DIFFERENT",
    "MIN, 2147483647, b=2 b=7, b=2, REORDERED",
    "MIN, 2147483647, b=2 b=7, b=7, DIFFERENT",
    "FIRST, 0, a=1 a=2 b=1, a=2 b=1, REORDERED",
    "FIRST, 0, a=1 b=1, a=1, DIFFERENT",
  })
  void valuesCountAfterTheFold(
      Fold.Op op, long start, String expected, String actual, Verdict verdict) throws IOException {
    fold = new Fold(op, op == Fold.Op.FIRST ? Fold.Type.OPAQUE : Fold.Type.INT, start);
    assertThat(diff(expected, actual).verdict).isEqualTo(verdict);
  }

  @Test
  void locatesADifferenceAmongManyGroupsFromSmallReceipts() throws IOException {
    List<String> records = new ArrayList<>();
    for (int i = 100_001; i <= 200_000; i++) {
      records.add(i + "=1");
    }
    String expected = String.join(" ", records);
    records.set(70_000, "170001=2");

    Difference first = diff(expected, String.join(" ", records)).first;
    assertThat(first.file).isEqualTo("reducer 0, among groups 69,633 to 70,144");
    assertThat(first.actual).startsWith("from the key 169633; in all, 100,000 records");
    assertThat(new File(folder, "run-0/job_test_0001/0").length()).isBetween(1L, 40_000L);
    assertThat(diff(expected, String.join(" ", records.subList(0, 300))).first.file)
        .isEqualTo("reducer 0, among groups 1 to 512");
  }
}
