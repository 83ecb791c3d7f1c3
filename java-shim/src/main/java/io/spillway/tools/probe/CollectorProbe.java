package io.spillway.tools.probe;

import io.spillway.NativeCollector;
import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.util.ReflectionUtils;

/** The probe of a map task: see {@link Probes}. */
public final class CollectorProbe<K, V> implements MapOutputCollector<K, V> {
  private Context context;
  private MapOutputCollector<K, V> real;

  @Override
  @SuppressWarnings("unchecked")
  public void init(Context context) throws IOException, ClassNotFoundException {
    this.context = context;
    JobConf job = context.getJobConf();
    Class<?> type = job.getClassByName(job.get(Probes.COLLECTOR));
    real = (MapOutputCollector<K, V>) ReflectionUtils.newInstance(type, job);
    real.init(context);
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException, InterruptedException {
    real.collect(key, value, partition);
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    real.flush();
    String route =
        real instanceof NativeCollector ? ((NativeCollector<K, V>) real).orderRoute() : null;
    Probes.count(context.getMapTask(), context.getReporter(), Probes.MAP_ORDER, route);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    real.close();
  }
}
