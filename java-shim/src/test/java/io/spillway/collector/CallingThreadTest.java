package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Differential;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Test;

/** Until stock's first spill, the job's code runs only on the thread that collects and flushes. */
class CallingThreadTest {
  /** These fill three of our buffers of 4 MB in all, and not stock's. */
  private static final int SORT_MB = 8;

  private static final int RECORDS = 180_000;

  private static final Set<Thread> CALLERS = ConcurrentHashMap.newKeySet();

  @Test
  void aComparatorMayShareADateFormatWithTheMapper() throws Exception {
    SimpleDateFormat shared = new SimpleDateFormat("dd.MM.yy HH:mm", Locale.ROOT);
    JobConf conf = wordJob(2);
    conf.setInt(MRJobConfig.IO_SORT_MB, 1);
    ScriptedComparator.install(conf, Comparator.comparingLong((Text key) -> parse(shared, key)));
    assertAsModel(
        conf,
        numbered(22_000, 2, random -> new Text(shared.format(60_000L * random.nextInt(1 << 20)))));
  }

  @Test
  void aComparatorMayKeepItsStateInAThreadLocal() throws Exception {
    ThreadLocal<Integer> direction = new ThreadLocal<>();
    direction.set(-1);
    JobConf conf = wordJob(2);
    conf.setInt(MRJobConfig.IO_SORT_MB, SORT_MB);
    ScriptedComparator.install(
        conf, (Text a, Text b) -> direction.get() < 0 ? b.compareTo(a) : a.compareTo(b));
    assertAsStock(conf, words(RECORDS, 2));
    direction.remove();
  }

  @Test
  void theJobsOwnCodecRunsOnTheFlushingThread() throws Exception {
    JobConf conf = wordJob(2);
    conf.setInt(MRJobConfig.IO_SORT_MB, SORT_MB);
    conf.setMapOutputCompressorClass(WatchedCodec.class);
    CALLERS.clear();
    assertAsModel(conf, words(RECORDS, 2));
    assertThat(CALLERS).containsExactly(Thread.currentThread());
  }

  @Test
  void itStaysThereAfterASpillIfTheComparatorRunsInTheSameMerge() throws Exception {
    JobConf conf = wordJob(2);
    conf.setMapOutputCompressorClass(WatchedCodec.class);
    ScriptedComparator.install(conf, (Text a, Text b) -> b.compareTo(a));
    CALLERS.clear();
    assertAsModel(conf, words(3 * SPILLING, 2));
    assertThat(CALLERS).containsExactly(Thread.currentThread());
  }

  @Test
  void onceStockHasSpilledTheComparatorRunsBesideTheMapper() throws Exception {
    JobConf conf = wordJob(2);
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> {
          CALLERS.add(Thread.currentThread());
          return a.compareTo(b);
        });
    CALLERS.clear();
    Outcome.ofSpillway(conf, words(3 * SPILLING, 2));
    assertThat(CALLERS).extracting(Thread::getName).contains("SpillThread");
  }

  @Test
  void anInterruptThatIsSetOnlyDuringSomeWritesGoesUnheeded() throws Exception {
    Records plain = words(3 * SPILLING, 2);
    int[] writes = {0};
    Records flagged =
        out ->
            plain.emit((key, value, partition) -> {
              // Far more than one in 100, so that many of these writes send a batch.
              if (writes[0]++ % 3 == 0) {
                Thread.currentThread().interrupt();
              }
              out.collect(key, value, partition);
              Thread.interrupted();
            });
    Differential.assertMatchesModel(wordJob(2), Outcome.ofSpillway(wordJob(2), flagged), plain);
  }

  @Test
  void soDoesOneThatACombinerSetsDuringItsWrites() throws Exception {
    JobConf conf = wordJob(2);
    conf.setClass(MRJobConfig.COMBINE_CLASS_ATTR, FlagsItsWrites.class, Reducer.class);
    assertAsModel(conf, words(20_000, 2));
  }

  static final class FlagsItsWrites extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      for (IntWritable value : values) {
        Thread.currentThread().interrupt();
        context.write(key, value);
        Thread.interrupted();
      }
    }
  }

  @SuppressWarnings("JavaUtilDate")
  private static long parse(SimpleDateFormat format, Text key) {
    try {
      return format.parse(key.toString()).getTime();
    } catch (ParseException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public static final class WatchedCodec extends DefaultCodec {
    @Override
    public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor)
        throws IOException {
      OutputStream watched =
          new FilterOutputStream(out) {
            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
              CALLERS.add(Thread.currentThread());
              out.write(bytes, start, length);
            }
          };
      return super.createOutputStream(watched, compressor);
    }
  }
}
