package io.spillway.cluster;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Reducer;

/**
 * A word count whose mapper crowds its container, and also emits more than a sort buffer holds.
 *
 * <p>A map's input is the name of a {@link Crowding}. The mapper measures itself before its first
 * record and takes all the room but {@link #SPARE}, so a case is equally tight on any JVM.
 */
@SuppressWarnings("SameNameButDifferent") // Context is Hadoop's name for both.
final class CrowdedJob {
  /** What YARN really grants, in MB. */
  static final String CONTAINER = "crowded.container";

  /** The MB to leave free. Less than zero oversteps the limit. */
  static final String SPARE = "crowded.spare";

  private static final double VIRTUAL_RATIO = 2.1;
  private static final int FILLER_RECORDS = 120_000;
  private static final int FILLER_KEY_BYTES = 1024;

  /** Repeating each letter keeps BZip2 from taking minutes. */
  private static final int FILLER_RUN = 16;

  /** The NodeManager kills for a small excess only if it has seen the process before. */
  private static final int UNTIL_MEASURED_MILLIS = 4 * ClusterDaemons.MONITOR_MILLIS;

  private CrowdedJob() {}

  enum Crowding {
    NONE,
    DIRECT_BUFFERS_FIRST,
    DIRECT_BUFFERS_LAST,
    ORPHAN,
    ADDRESS_SPACE
  }

  public static final class Crowder extends WordJob.Words {
    /** Reachable until the JVM ends. */
    static ByteBuffer taken;

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Crowding crowding = Crowding.valueOf(line.toString());
      Configuration conf = context.getConfiguration();
      long container = conf.getLong(CONTAINER, 0) << 20;
      long spare = conf.getLong(SPARE, 0) << 20;
      int room = (int) Math.max(0, container - spare - status("VmRSS"));
      if (crowding == Crowding.DIRECT_BUFFERS_FIRST) {
        taken = ByteBuffer.allocateDirect(room);
      } else if (crowding == Crowding.ORPHAN) {
        startOrphan(room);
      } else if (crowding == Crowding.ADDRESS_SPACE) {
        reserve((long) (VIRTUAL_RATIO * (double) container) - spare - status("VmSize"));
      }
      if (spare < 0) {
        Thread.sleep(60_000);
        throw new IOException("The task was not killed");
      }
      super.map(offset, line, context);
      emitFiller(context);
      Thread.sleep(UNTIL_MEASURED_MILLIS);
      if (status("VmHWM") > container) {
        throw new IOException("The task was over its limit between two of YARN's measurements");
      }
      if (crowding == Crowding.DIRECT_BUFFERS_LAST) {
        taken = ByteBuffer.allocateDirect(room);
      }
    }

    private static void emitFiller(Context context) throws IOException, InterruptedException {
      SplittableRandom random = new SplittableRandom(1);
      byte[] letters = new byte[FILLER_KEY_BYTES];
      Text key = new Text();
      for (int record = 0; record < FILLER_RECORDS; record++) {
        for (int at = 0; at < letters.length; at += FILLER_RUN) {
          Arrays.fill(letters, at, at + FILLER_RUN, (byte) random.nextInt('a', 'z'));
        }
        key.set(letters);
        context.write(key, new IntWritable(0));
      }
    }

    /** dd keeps its block while nothing reads it. Both end with the container, or soon after. */
    private static void startOrphan(int bytes) throws IOException, InterruptedException {
      String helper = "dd if=/dev/zero count=1 bs=" + bytes + " | sleep 120";
      new ProcessBuilder("sh", "-c", "(" + helper + " &)").inheritIO().start().waitFor();
    }

    private static void reserve(long bytes) throws IOException {
      try (RandomAccessFile sparse = new RandomAccessFile("sparse", "rw")) {
        sparse.setLength(bytes);
        taken = sparse.getChannel().map(MapMode.READ_ONLY, 0, bytes);
      }
    }

    private static long status(String field) throws IOException {
      for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
        if (line.startsWith(field)) {
          return Long.parseLong(line.replaceAll("\\D", "")) << 10;
        }
      }
      throw new IOException("The kernel does not report " + field);
    }
  }

  /** Each word comes once. The filler is counted and dropped. */
  public static final class WithoutFiller extends Reducer<Text, IntWritable, Text, IntWritable> {
    private int filler;

    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      for (IntWritable count : counts) {
        if (count.get() == 0) {
          filler++;
        } else {
          context.write(word, count);
        }
      }
    }

    @Override
    protected void cleanup(Context context) throws IOException {
      if (filler != FILLER_RECORDS) {
        throw new IOException(filler + " filler records arrived");
      }
    }
  }
}
