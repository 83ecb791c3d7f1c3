package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.Await;
import io.spillway.testing.ChildJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.Records;
import io.spillway.testing.Samples;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole reduce tasks, with reducers that lean on how stock's iterator happens to work. */
@Timeout(120)
class ReducerTest {
  private static final List<String> SEEN = Collections.synchronizedList(new ArrayList<>());
  private static final String STOP = "test.stop";

  /** Keeps a failed reducer's plugin from being collected, which is a sign to clean up. */
  private static final AtomicReference<Object> THROWER = new AtomicReference<>();

  /** Has no length of its own: it is whatever its stream has left. */
  public static final class Greedy implements Writable {
    byte[] bytes = {};

    @Override
    public void write(DataOutput out) throws IOException {
      out.write(bytes);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      bytes = new byte[((InputStream) in).available()];
      in.readFully(bytes);
    }
  }

  /** Groups by the first letter, and takes each key to start its array. */
  public static final class IgnoresOffsets extends WritableComparator {
    public IgnoresOffsets() {
      super(Text.class, true);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return a[1] - b[1];
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable a, WritableComparable b) {
      return ((Text) a).charAt(0) - ((Text) b).charAt(0);
    }
  }

  /** Reads each group twice. */
  public static final class NewReducer extends Reducer<Text, Greedy, Text, Greedy> {
    @Override
    protected void reduce(Text key, Iterable<Greedy> values, Context context) throws IOException {
      String stop = context.getConfiguration().get(STOP, "");
      if (stop.equals("throw")) {
        THROWER.set(context);
        throw new IOException("the reducer's own");
      }
      String first = key.toString();
      MarkableIterator<Greedy> twice = new MarkableIterator<>(values.iterator());
      twice.mark();
      long sum = sum(twice);
      twice.reset();
      SEEN.add(first + " " + sum + " " + sum(twice));
    }

    @Override
    public void run(Context context) throws IOException, InterruptedException {
      if (context.getConfiguration().get(STOP, "").equals("early")) {
        context.nextKey();
      } else {
        super.run(context);
      }
    }
  }

  public static final class OldReducer extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<Text, Greedy, Text, Greedy> {
    @Override
    public void reduce(
        Text key, Iterator<Greedy> values, OutputCollector<Text, Greedy> out, Reporter reporter) {
      SEEN.add(key + " " + (key.charAt(0) % 2 == 0 ? sum(values) : 0));
    }
  }

  private static long sum(Iterator<Greedy> values) {
    long sum = 0;
    while (values.hasNext()) {
      sum += Arrays.hashCode(values.next().bytes);
    }
    return sum;
  }

  private static MapOutputs maps(boolean newApi, int count, int maps) throws Exception {
    JobConf conf = Confs.job(Text.class, Greedy.class, 1);
    conf.setOutputValueGroupingComparator(IgnoresOffsets.class);
    conf.setUseNewReducer(newApi);
    conf.setInt(MRJobConfig.REDUCE_MARKRESET_BUFFER_SIZE, 1 << 20);
    if (newApi) {
      conf.set(MRJobConfig.REDUCE_CLASS_ATTR, NewReducer.class.getName());
      conf.set(
          MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR,
          org.apache.hadoop.mapreduce.lib.output.NullOutputFormat.class.getName());
    } else {
      conf.setReducerClass(OldReducer.class);
      conf.setOutputFormat(org.apache.hadoop.mapred.lib.NullOutputFormat.class);
    }
    Records records =
        out -> {
          Random random = new Random(1);
          Greedy value = new Greedy();
          for (int i = 0; i < count; i++) {
            value.bytes = Samples.bytes(random, random.nextInt(200));
            out.collect(new Text(Samples.word(random, 5)), value, 0);
          }
        };
    return new MapOutputs(conf).addSorted(records).repeatTo(maps);
  }

  private static List<Object> outcome(ReduceRun run) throws Exception {
    SEEN.clear();
    run.locally().reduce();
    List<Object> outcome = new ArrayList<>(SEEN);
    outcome.add(run.counter(TaskCounter.REDUCE_INPUT_GROUPS));
    outcome.add(run.counter(TaskCounter.REDUCE_INPUT_RECORDS));
    return outcome;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void codeThatTakesARecordToStartItsArraySeesWhatStockShowsIt(boolean newApi) throws Exception {
    try (MapOutputs maps = maps(newApi, 3000, 3);
        ReduceRun stock = ReduceRun.stock(maps);
        ReduceRun run = ReduceRun.spillway(maps)) {
      assertThat(outcome(run)).hasSize(26 + 2).isEqualTo(outcome(stock));
      assertThat(run.counter("NATIVE_REDUCE_TASKS")).isEqualTo(1);
    }
  }

  /** Hadoop's own test of skipping mode is switched off. */
  @Test
  void skippingModePassesOverTheGroupsThatStockPassesOver() throws Exception {
    try (MapOutputs maps = maps(false, 3000, 3);
        ReduceRun stock = ReduceRun.stock(maps);
        ReduceRun run = ReduceRun.spillway(maps)) {
      assertThat(outcome(skipping(run, 4, 3)))
          .hasSize(26 - 3 + 2)
          .isEqualTo(outcome(skipping(stock, 4, 3)));
    }
  }

  private static ReduceRun skipping(ReduceRun run, long firstGroup, long groups) throws Exception {
    Constructor<?> range =
        Class.forName("org.apache.hadoop.mapred.SortedRanges$Range")
            .getDeclaredConstructor(long.class, long.class);
    Object ranges = run.fixture.task.getSkipRanges();
    Method add = ranges.getClass().getDeclaredMethod("add", range.getDeclaringClass());
    range.setAccessible(true);
    add.setAccessible(true);
    add.invoke(ranges, range.newInstance(firstGroup, groups));
    run.fixture.task.setSkipping(true);
    return run;
  }

  private static MapOutputs onDisk(String stop) throws Exception {
    MapOutputs maps = maps(true, 10_000, 8);
    maps.conf.set(STOP, stop);
    MergeTest.starve(maps.conf);
    return maps;
  }

  @Test
  void aReducerThatStopsEarlyLeavesNothing() throws Exception {
    try (MapOutputs maps = onDisk("early");
        ReduceRun run = ReduceRun.spillway(maps).overHttp()) {
      run.reduce();
      assertThat(run.files()).isEmpty();
      run.assertNothingLeft();
    }
  }

  /** Hadoop then tells the plugin nothing. Each runner leaves another sign. */
  @ParameterizedTest
  @ValueSource(strings = {"uber", "local", "local, with more reducers to run"})
  void aReducerThatThrowsLeavesNothing(String runner) throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try (MapOutputs maps = onDisk("throw");
        ReduceRun run = ReduceRun.spillway(maps).overHttp()) {
      pool.submit(() -> assertThatThrownBy(run::reduce).hasMessage("the reducer's own")).get();
      if (runner.equals("uber")) {
        run.fixture.status.setPhase(TaskStatus.Phase.CLEANUP);
      } else if (runner.equals("local")) {
        pool.shutdown();
      } else {
        THROWER.set(null);
        // One collection may come too early for the plugin.
        Await.until(
            "the plugin is collected",
            () -> {
              System.gc();
              Thread.sleep(250);
              return ReduceRun.noMergeThreadRuns();
            });
      }
      run.assertNothingLeft();
    } finally {
      THROWER.set(null);
      pool.shutdown();
    }
  }

  @Test
  void aContainerThatExitsAfterTheReducerThrewLeavesNoFile(@TempDir File folder) throws Exception {
    new ChildJvm()
        .run(() -> {
          try (MapOutputs maps = onDisk("throw")) {
            ReduceRun run = new ReduceRun(ReduceTaskFixture.SPILLWAY, maps, 0, folder);
            assertThatThrownBy(run.overHttp()::reduce).hasMessage("the reducer's own");
            assertThat(run.files()).isNotEmpty();
          }
          System.exit(0);
        });
    assertThat(FileUtils.listFiles(folder, null, true)).isEmpty();
  }
}
