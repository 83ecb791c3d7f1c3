package io.spillway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * A user's comparator whose order is a lambda of the test. Like Hadoop's deserializing comparator
 * it is not thread-safe, and it throws if two threads use one instance at once.
 */
public final class ScriptedComparator extends Configured implements RawComparator<Writable> {
  private static final String SCRIPT = "test.comparator.script";
  private static final List<Script> SCRIPTS = Collections.synchronizedList(new ArrayList<>());

  private final AtomicBoolean busy = new AtomicBoolean();
  private final DataInputBuffer in = new DataInputBuffer();
  private Script script;
  private Writable left;
  private Writable right;

  private static final class Script {
    final AtomicLong calls = new AtomicLong();
    Comparator<Writable> order;
  }

  /** Makes {@code order} the job's order, and returns the running count of comparisons. */
  @SuppressWarnings("unchecked")
  public static <K extends Writable> AtomicLong install(JobConf conf, Comparator<K> order) {
    Script script = new Script();
    script.order = (Comparator<Writable>) order;
    SCRIPTS.add(script);
    conf.setInt(SCRIPT, SCRIPTS.indexOf(script));
    conf.setOutputKeyComparatorClass(ScriptedComparator.class);
    return script.calls;
  }

  @Override
  public void setConf(Configuration conf) {
    super.setConf(conf);
    if (conf != null) {
      script = SCRIPTS.get(conf.getInt(SCRIPT, -1));
      Class<?> keyClass = conf.getClass(MRJobConfig.MAP_OUTPUT_KEY_CLASS, null);
      left = (Writable) ReflectionUtils.newInstance(keyClass, conf);
      right = (Writable) ReflectionUtils.newInstance(keyClass, conf);
    }
  }

  @Override
  public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
    if (busy.getAndSet(true)) {
      throw new IllegalStateException("Two threads are in one comparator");
    }
    try {
      in.reset(a, aStart, aLength);
      left.readFields(in);
      in.reset(b, bStart, bLength);
      right.readFields(in);
      return compare(left, right);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      busy.set(false);
    }
  }

  @Override
  public int compare(Writable a, Writable b) {
    script.calls.incrementAndGet();
    return script.order.compare(a, b);
  }
}
