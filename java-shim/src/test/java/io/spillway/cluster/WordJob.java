package io.spillway.cluster;

import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** A word count that reaches containers only in its own jar, as a user's job does. */
@SuppressWarnings("SameNameButDifferent") // Context is Hadoop's name for both.
final class WordJob {
  /** At this line a task's first attempt leaves a file with its name, and waits to be killed. */
  static final String WAIT = "!wait";

  static final String WAITING_FOLDER = "/waiting";

  /** At this line a task's first two attempts end their JVM. */
  static final String CRASH = "!crash";

  private WordJob() {}

  public static class Words extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text text, Context context)
        throws IOException, InterruptedException {
      String line = text.toString();
      int attempt = context.getTaskAttemptID().getId();
      if (line.equals(WAIT) && attempt == 0) {
        FileSystem.get(context.getConfiguration())
            .createNewFile(new Path(WAITING_FOLDER, context.getTaskAttemptID().toString()));
        Thread.sleep(Long.MAX_VALUE);
      }
      if (line.equals(CRASH) && attempt < 2) {
        Runtime.getRuntime().halt(134);
      }
      for (StringTokenizer words = new StringTokenizer(line); words.hasMoreTokens(); ) {
        context.write(new Text(words.nextToken()), new IntWritable(1));
      }
    }
  }

  public static final class Sum extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (IntWritable count : counts) {
        sum += count.get();
      }
      context.write(word, new IntWritable(sum));
    }
  }

  /** Has to be called back, and finds its job's classes only through the thread's loader. */
  public static final class LoadingSum extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      try {
        Thread.currentThread().getContextClassLoader().loadClass(Descending.class.getName());
      } catch (ClassNotFoundException e) {
        throw new IOException("The combiner's thread lacks the job's class loader", e);
      }
      new Sum().run(context);
    }
  }

  public static final class Descending extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return -Integer.signum(super.compare(a, aStart, aLength, b, bStart, bLength));
    }
  }
}
