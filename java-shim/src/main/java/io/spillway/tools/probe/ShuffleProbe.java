package io.spillway.tools.probe;

import io.spillway.NativeShuffle;
import io.spillway.reduce.ForwardingRecords;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.util.ReflectionUtils;

/** The probe of a reduce task, which also records what the reducer receives: see {@link Probes}. */
public final class ShuffleProbe<K, V> implements ShuffleConsumerPlugin<K, V> {
  private Context<K, V> context;
  private JobConf job;
  private ShuffleConsumerPlugin<K, V> real;
  private Recorder recorder;

  @Override
  @SuppressWarnings("unchecked")
  public void init(Context<K, V> context) {
    this.context = context;
    job = context.getJobConf();
    real =
        (ShuffleConsumerPlugin<K, V>)
            ReflectionUtils.newInstance(job.getClass(Probes.SHUFFLE, null), job);
    real.init(context);
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    RawKeyValueIterator records = real.run();
    if (job.get(Probes.RECEIPTS) == null) {
      return records;
    }
    recorder =
        new Recorder(records, new InputDigest(job.getOutputKeyComparator(), Probes.foldOf(job)));
    return recorder;
  }

  /** Hadoop calls this only after the reducer has succeeded. */
  @Override
  public void close() {
    try {
      if (recorder != null) {
        leaveReceipt();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("compare cannot record what this reducer received", e);
    } finally {
      real.close();
    }
    String route = real instanceof NativeShuffle ? ((NativeShuffle<K, V>) real).orderRoute() : null;
    Probes.count(context.getReduceTask(), context.getReporter(), Probes.REDUCE_ORDER, route);
  }

  private void leaveReceipt() throws IOException {
    // Where a reducer stops early, which of the equal keys it has seen is a matter of chance.
    while (recorder.next()) {
      context.getReporter().progress();
    }
    recorder
        .digest
        .finish(job.getMapOutputKeyClass())
        .save(new Path(job.get(Probes.RECEIPTS)), context.getReduceId(), job);
  }

  private static final class Recorder extends ForwardingRecords {
    private final InputDigest digest;
    private boolean ended;

    Recorder(RawKeyValueIterator records, InputDigest digest) {
      super(records);
      this.digest = digest;
    }

    @Override
    public boolean next() throws IOException {
      ended = ended || !records.next();
      if (!ended) {
        digest.add(records.getKey(), records.getValue());
      }
      return !ended;
    }
  }
}
