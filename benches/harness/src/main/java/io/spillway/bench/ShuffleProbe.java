package io.spillway.bench;

import io.spillway.reduce.ForwardingRecords;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Stands in front of the contestant's shuffle. In a checked run it digests what the reducer
 * receives; in any other, the reducer gets the contestant's own iterator.
 */
class ShuffleProbe implements ShuffleConsumerPlugin<Object, Object> {
  /** Whether a checked run also writes the floor's input. */
  static final String WRITES_MERGED = "bench.merged.write";

  private static final String CONTESTANT = "bench.shuffle";

  /** Of all this JVM's reducers, which run one after another. Null unless the run is checked. */
  static Digest digest;

  private ShuffleConsumerPlugin<Object, Object> contestant;
  private JobConf job;

  static void install(JobConf conf, Class<? extends ShuffleProbe> probe) {
    conf.set(CONTESTANT, conf.get(MRConfig.SHUFFLE_CONSUMER_PLUGIN));
    conf.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, probe.getName());
    digest = conf.getBoolean(TimedTask.CHECK, false) ? new Digest(conf) : null;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void init(Context<Object, Object> context) {
    job = context.getJobConf();
    job.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, job.get(CONTESTANT));
    contestant =
        (ShuffleConsumerPlugin<Object, Object>)
            ReflectionUtils.newInstance(job.getClass(CONTESTANT, null), job);
    contestant.init(context);
    if (digest != null) {
      digest.startPartition(context.getReduceId().getTaskID().getId());
    }
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    RawKeyValueIterator records = contestant.run();
    if (digest == null) {
      return records;
    }
    return new Watched(
        records, job.getBoolean(WRITES_MERGED, false) ? new MergedRecords.Writer(job) : null);
  }

  @Override
  public void close() {
    contestant.close();
  }

  private static final class Watched extends ForwardingRecords {
    private final MergedRecords.Writer copy;

    Watched(RawKeyValueIterator records, MergedRecords.Writer copy) {
      super(records);
      this.copy = copy;
    }

    @Override
    public boolean next() throws IOException {
      if (!records.next()) {
        if (copy != null) {
          copy.close();
        }
        return false;
      }
      digest.add(getKey(), getValue());
      if (copy != null) {
        copy.add(getKey(), getValue());
      }
      return true;
    }
  }
}
