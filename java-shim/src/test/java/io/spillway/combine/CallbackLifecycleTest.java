package io.spillway.combine;

import static io.spillway.combine.Combining.FEW;
import static io.spillway.combine.Combining.MANY;
import static io.spillway.combine.Combining.PARTITIONS;
import static io.spillway.combine.Combining.PER_SPILL;
import static io.spillway.combine.Combining.assertSameAsStock;
import static io.spillway.combine.Combining.job;
import static io.spillway.combine.Combining.words;
import static org.apache.commons.lang3.exception.ExceptionUtils.getRootCause;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_OUTPUT_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.combine.Combining.NewCombiner;
import io.spillway.combine.Combining.OldCombiner;
import io.spillway.testing.Await;
import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What surrounds a called-back combiner: its hooks, counters, thread, failures and progress. */
@Timeout(120)
class CallbackLifecycleTest {
  private static final String USER = "user";

  @ParameterizedTest
  @ValueSource(classes = {Hooks.class, OldHooks.class})
  void eachNonEmptyPartitionOfASpillGetsANewInstance(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner);
    conf.setNumReduceTasks(PARTITIONS + 2);
    conf.set(USER, "~last");
    Outcome ours = assertSameAsStock(conf, FEW);
    assertThat(ours.partitions.get(PARTITIONS)).isEmpty();
    assertThat(ours.counter(USER, "ends")).isEqualTo(PARTITIONS);
  }

  @Test
  void theMergeCombinesEmptyPartitionsToo() throws Exception {
    JobConf conf = job(Hooks.class);
    conf.setNumReduceTasks(PARTITIONS + 2);
    conf.set(USER, "~last");
    assertThat(assertSameAsStock(conf, MANY).partitions.get(PARTITIONS)).hasSize(2);
  }

  @Test
  void countersMatchWhatTheCombinerSaw() throws Exception {
    Outcome ours = Outcome.ofSpillway(job(Tallies.class), MANY);
    assertThat(ours.counter(USER, "in"))
        .isPositive()
        .isEqualTo(ours.counter(COMBINE_INPUT_RECORDS));
    assertThat(ours.counter(USER, "out")).isEqualTo(ours.counter(COMBINE_OUTPUT_RECORDS));
  }

  @Test
  void runsNeverOverlapAndHaveTheTasksClassLoader() throws Exception {
    Thread task = Thread.currentThread();
    ClassLoader before = task.getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[0], before)) {
      task.setContextClassLoader(loader);
      Outcome ours = Outcome.ofSpillway(job(Watches.class), MANY);
      assertThat(ours.counter(USER, "overlaps")).isZero();
      assertThat(Watches.LOADERS).containsOnly(loader);
      assertThat(Watches.THREADS.peek()).as("the first spill's thread").isNotSameAs(task);
    } finally {
      task.setContextClassLoader(before);
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        WritesLongs.class,
        WritesNullKey.class,
        ThrowsInSecondSpill.class,
        ThrowsErrorInMerge.class,
        OldThrowsInClose.class
      })
  void aFailureEndsTheTaskWithStocksCauseAndLeavesNoFile(Class<?> combiner) throws Exception {
    JobConf conf = job(combiner);
    Throwable expected;
    try (MapRun stock = MapRun.stock(conf)) {
      expected = getRootCause(catchThrowable(() -> stock.finish(MANY)));
    }
    try (MapRun ours = MapRun.spillway(conf)) {
      Throwable cause = getRootCause(catchThrowable(() -> ours.finish(MANY)));
      assertThat(cause).isExactlyInstanceOf(expected.getClass());
      if (!(expected instanceof NullPointerException)) {
        assertThat(cause).hasMessage(expected.getMessage());
      }
      ours.collector.close();
      assertThat(ours.files()).isEmpty();
    }
  }

  /** The task is killed when it reports no progress, so waiting must not count as any. */
  @ParameterizedTest
  @ValueSource(ints = {100, 10 * PER_SPILL})
  void aCombinerThatHangsReportsNoProgress(int count) throws Exception {
    try (MapRun run = MapRun.spillway(job(Hangs.class))) {
      Records records = words(count, 90_000);
      FutureTask<Outcome> task = new FutureTask<>(() -> new Outcome(run, records));
      Hangs.GO_ON.drainPermits();
      new Thread(task).start();
      try {
        Await.until("the combiner hangs", Hangs.GO_ON::hasQueuedThreads);
        // The mapper goes on until the buffers are full.
        Await.silence(400, run::takeProgress);
      } finally {
        Hangs.GO_ON.release(1_000_000);
      }
      assertThat(task.get().partitions.get(0)).isNotEmpty();
    }
  }

  @Test
  void aMergeWhoseCombinerWritesNothingStillReportsProgress() throws Exception {
    try (MapRun run = MapRun.spillway(job(SilentInMerge.class))) {
      SilentInMerge.run = run;
      Outcome ours = Outcome.ofSpillway(run, words(5 * PER_SPILL, 90_000));
      assertThat(ours.counter(USER, "progress")).isGreaterThan(2 * PARTITIONS);
    }
  }

  /** Brackets each run with two records, and drops those of earlier runs. */
  static class Hooks extends NewCombiner {
    private int keys;

    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      context.write(new Text(""), new IntWritable(keys));
    }

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      if (key.toString().matches("\\d+")) {
        keys++;
        super.reduce(key, values, context);
      }
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(new Text(context.getConfiguration().get(USER)), new IntWritable(keys));
      context.getCounter(USER, "ends").increment(1);
    }
  }

  static class OldHooks extends OldCombiner {
    private String last;
    private int keys;
    private OutputCollector<Text, IntWritable> out;
    private Reporter reporter;

    @Override
    public void configure(JobConf job) {
      last = job.get(USER);
    }

    @Override
    public void reduce(
        Text key,
        Iterator<IntWritable> values,
        OutputCollector<Text, IntWritable> out,
        Reporter r) {
      keys++;
      this.out = out;
      reporter = r;
    }

    @Override
    public void close() throws IOException {
      out.collect(new Text(last), new IntWritable(keys));
      reporter.incrCounter(USER, "ends", 1);
    }
  }

  static class Tallies extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      values.forEach(value -> context.getCounter(USER, "in").increment(1));
      context.write(key, new IntWritable());
      context.getCounter(USER, "out").increment(1);
    }
  }

  static class Watches extends NewCombiner {
    static final Queue<ClassLoader> LOADERS = new ConcurrentLinkedQueue<>();
    static final Queue<Thread> THREADS = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger RUNNING = new AtomicInteger();

    @Override
    public void run(Context context) throws IOException, InterruptedException {
      LOADERS.add(Thread.currentThread().getContextClassLoader());
      THREADS.add(Thread.currentThread());
      context.getCounter(USER, "overlaps").increment(RUNNING.getAndIncrement());
      super.run(context);
      RUNNING.decrementAndGet();
    }
  }

  static class WritesLongs extends Reducer<Text, IntWritable, Text, Writable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, new LongWritable(1));
    }
  }

  static class WritesNullKey extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(null, sum(values));
    }
  }

  static class ThrowsInSecondSpill extends NewCombiner {
    @Override
    protected void cleanup(Context context) throws IOException {
      context.getCounter(USER, "runs").increment(1);
      if (context.getCounter(USER, "runs").getValue() > PARTITIONS) {
        throw new IOException("the second spill");
      }
    }
  }

  /** Negates values, and so knows the merge by its negative ones. */
  abstract static class KnowsMerge extends NewCombiner {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int sum = sum(values).get();
      if (sum < 0) {
        inMerge(context);
      } else {
        context.write(key, new IntWritable(-sum));
      }
    }

    abstract void inMerge(Context context);
  }

  static class ThrowsErrorInMerge extends KnowsMerge {
    @Override
    void inMerge(Context context) {
      throw new NoClassDefFoundError("the merge");
    }
  }

  static class SilentInMerge extends KnowsMerge {
    static MapRun run;
    private int reports;

    @Override
    void inMerge(Context context) {
      reports += run.takeProgress() ? 1 : 0;
    }

    @Override
    protected void cleanup(Context context) {
      context.getCounter(USER, "progress").increment(reports);
    }
  }

  static class OldThrowsInClose extends ChoiceTest.OldSum {
    @Override
    public void close() {
      throw new IllegalStateException("close");
    }
  }

  static class Hangs extends NewCombiner {
    static final Semaphore GO_ON = new Semaphore(0);

    @Override
    protected void setup(Context context) throws InterruptedException {
      GO_ON.acquire();
    }
  }
}
