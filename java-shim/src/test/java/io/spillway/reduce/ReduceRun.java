package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Await;
import io.spillway.testing.CapturedLog;
import io.spillway.testing.Folders;
import io.spillway.testing.MapRun;
import io.spillway.testing.ThisProcess;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.task.reduce.MergeManager;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.apache.hadoop.metrics2.lib.MutableGaugeInt;
import org.apache.hadoop.util.ReflectionUtils;

/** One shuffle plugin in one reduce task. Closing the run closes it and deletes its folder. */
final class ReduceRun implements AutoCloseable {
  final ReduceTaskFixture fixture;
  final CapturedLog log = new CapturedLog();
  final File folder;
  ShuffleConsumerPlugin<Object, Object> plugin;

  private final MapOutputs maps;
  private ShuffleServer server;

  static ReduceRun spillway(MapOutputs maps) throws IOException {
    return new ReduceRun(ReduceTaskFixture.SPILLWAY, maps, 0, MapRun.newFolder());
  }

  static ReduceRun stock(MapOutputs maps) throws IOException {
    return new ReduceRun(ReduceTaskFixture.STOCK, maps, 0, MapRun.newFolder());
  }

  ReduceRun(String pluginClass, MapOutputs maps, int attempt, File folder) throws IOException {
    this.maps = maps;
    this.folder = folder;
    fixture = new ReduceTaskFixture(maps.conf, maps.files.size(), attempt, folder);
    fixture.job.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, pluginClass);
  }

  /** As under the local runner. */
  ReduceRun locally() {
    fixture.fetchLocally(maps.files);
    return this;
  }

  /** As on a cluster, with five fetchers. */
  ReduceRun overHttp() throws IOException {
    return overHttp(maps.files::get);
  }

  ReduceRun overHttp(IntFunction<File> outputs) throws IOException {
    server = new ShuffleServer(outputs);
    fixture.announce(server.addresses(maps.files.size(), 1));
    return this;
  }

  @SuppressWarnings("unchecked")
  ReduceRun init() throws Exception {
    JobConf job = fixture.job;
    Class<?> type = job.getClass(MRConfig.SHUFFLE_CONSUMER_PLUGIN, null);
    plugin = (ShuffleConsumerPlugin<Object, Object>) ReflectionUtils.newInstance(type, job);
    plugin.init(fixture.context());
    return this;
  }

  /** For a test that plays the fetchers itself. */
  @SuppressWarnings("unchecked")
  MergeManager<Object, Object> merger() throws Exception {
    return (MergeManager<Object, Object>) field("merger");
  }

  ShuffleClientMetrics metrics() throws Exception {
    return (ShuffleClientMetrics) field("metrics");
  }

  int busyFetchers() throws Exception {
    return ((MutableGaugeInt) FieldUtils.readField(metrics(), "numThreadsBusy", true)).value();
  }

  RawKeyValueIterator finalMerge() throws Exception {
    try {
      return merger().close();
    } catch (Throwable e) {
      throw new IOException(e);
    }
  }

  private Object field(String name) throws Exception {
    Field field = Shuffle.class.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(plugin == null ? init().plugin : plugin);
  }

  RawKeyValueIterator shuffle() throws Exception {
    return init().plugin.run();
  }

  /** Runs the whole task, with the job's reducer. */
  void reduce() throws Exception {
    fixture.task.run(fixture.job, fixture.umbilical);
  }

  /** Each record as its key and its value. */
  static List<List<ByteBuffer>> drain(RawKeyValueIterator records) throws IOException {
    List<List<ByteBuffer>> all = new ArrayList<>();
    while (records.next()) {
      all.add(Arrays.asList(copy(records.getKey()), copy(records.getValue())));
    }
    return all;
  }

  private static ByteBuffer copy(DataInputBuffer in) {
    return ByteBuffer.wrap(Arrays.copyOfRange(in.getData(), in.getPosition(), in.getLength()));
  }

  long counter(TaskCounter name) {
    return fixture.reporter.getCounter(name).getValue();
  }

  long counter(String name) {
    return fixture.reporter.getCounter("Spillway", name).getValue();
  }

  /** The line that Spillway logs when the task closes its plugin. */
  String summary() {
    plugin.close();
    List<String> lines = log.containing("Spillway reduce summary:");
    assertThat(lines).hasSize(1);
    return lines.get(0);
  }

  List<File> files() {
    return Folders.filesIn(folder);
  }

  /** Asserts that the merge thread ends, and that the task then has no file. */
  void assertNothingLeft() throws Exception {
    Await.until("the merge thread ends", ReduceRun::noMergeThreadRuns);
    assertThat(files()).isEmpty();
    assertThat(ThisProcess.openFiles()).noneMatch(file -> file.startsWith(folder.getPath()));
  }

  static boolean noMergeThreadRuns() {
    return ThisProcess.threadsNamed("SpillwayMerge").isEmpty();
  }

  @Override
  public void close() throws IOException {
    if (plugin != null) {
      plugin.close();
    }
    if (server != null) {
      server.close();
    }
    log.close();
    FileUtils.deleteQuietly(folder);
  }
}
