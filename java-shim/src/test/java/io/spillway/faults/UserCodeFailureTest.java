package io.spillway.faults;

import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import io.spillway.testing.ScriptedValue;
import io.spillway.testing.ThisProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's own code throws: the task fails with that cause, and leaves nothing behind. */
@Timeout(120)
class UserCodeFailureTest {
  private static final Text POISON = new Text("poison");
  private static final Records ONE_POISON = out -> out.collect(POISON, new IntWritable(), 0);
  private static final String MESSAGE = "the job's own failure";

  private final JobConf conf = wordJob(2);

  static Stream<Throwable> failures() {
    return Stream.of(new IllegalStateException(MESSAGE), new OutOfMemoryError(MESSAGE));
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aComparatorThrowsInALaterSpill(Throwable failure) throws Exception {
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> a.equals(POISON) || b.equals(POISON) ? raise(failure) : a.compareTo(b));
    assertFailsCleanly(words(30_000, 2).then(ONE_POISON).then(words(SPILLING, 2)));
  }

  @ParameterizedTest
  @ValueSource(ints = {100, SPILLING})
  void aComparatorThrowsAtOnce(int count) throws Exception {
    ScriptedComparator.install(
        conf, Comparator.comparingInt(key -> raise(new IllegalStateException(MESSAGE))));
    assertFailsCleanly(words(count, 2));
  }

  @ParameterizedTest(name = "guessable: {0}")
  @ValueSource(booleans = {true, false})
  void aComparatorThrowsInTheMerge(boolean guessable) throws Exception {
    Comparator<Text> order = guessable ? Text::compareTo : Comparator.comparingInt(Text::hashCode);
    ScriptedComparator.install(
        conf,
        (Text a, Text b) ->
            a.getLength() > 100 && b.getLength() > 100
                ? raise(new IllegalStateException(MESSAGE))
                : order.compare(a, b));
    // The only two keys of partition 1 are in different spills.
    assertFailsCleanly(longKey(101).then(words(SPILLING, 1)).then(longKey(102)));
  }

  public static final class PoisonedCombiner extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      if (key.equals(POISON)) {
        throw new IOException(MESSAGE);
      }
      super.reduce(key, values, context);
    }
  }

  @Test
  void aCombinerThrowsInALaterSpill() throws Exception {
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, PoisonedCombiner.class, Reducer.class);
    assertFailsCleanly(words(30_000, 2).then(ONE_POISON).then(words(SPILLING, 2)));
  }

  public static final class BrokenCodec extends DefaultCodec {
    @Override
    public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor)
        throws IOException {
      return super.createOutputStream(
          new OutputStream() {
            private int written;

            @Override
            public void write(int b) throws IOException {
              if (++written > 100_000) {
                throw new IOException(MESSAGE);
              }
              out.write(b);
            }
          },
          compressor);
    }
  }

  @Test
  void aCodecThrowsPartWayThroughTheOutput() throws Exception {
    conf.setMapOutputCompressorClass(BrokenCodec.class);
    assertFailsCleanly(words(SPILLING, 2));
  }

  /** The new API flushes even then, and stock's flush succeeds. */
  @Test
  void aSerializerThrowsAfterSomeSpills() throws Exception {
    conf.setMapOutputValueClass(ScriptedValue.class);
    RuntimeException failure = new IllegalStateException(MESSAGE);
    try (MapRun run = MapRun.spillway(conf)) {
      ScriptedValue good = new ScriptedValue(out -> out.writeInt(1));
      words(SPILLING, 2).emit((key, value, partition) -> run.collect(key, good, partition));
      assertThatThrownBy(() -> run.collect(POISON, new ScriptedValue(out -> raise(failure)), 0))
          .isSameAs(failure);
      assertThat(
              Outcome.ofSpillway(run, Records.NONE).partitions.stream().mapToInt(List::size).sum())
          .isEqualTo(SPILLING);
    }
  }

  /** After a failure the new API flushes again, and never closes if that throws too. */
  private void assertFailsCleanly(Records records) throws Exception {
    Set<Thread> before = ThisProcess.threadsNamed("SpillThread");
    try (MapRun run = MapRun.spillway(conf)) {
      Throwable thrown = catchThrowable(() -> run.finish(records));
      assertThat(ExceptionUtils.getRootCause(thrown)).hasMessage(MESSAGE);
      assertThatThrownBy(run.collector::flush).isInstanceOfAny(IOException.class, Error.class);
      run.assertNothingLeft();
      assertThat(ThisProcess.threadsNamed("SpillThread")).isSubsetOf(before);
    }
  }

  private static Records longKey(int length) {
    return out -> out.collect(new Text(word(new Random(1), length)), new IntWritable(), 1);
  }

  private static int raise(Throwable failure) {
    if (failure instanceof Error) {
      throw (Error) failure;
    }
    throw (RuntimeException) failure;
  }
}
