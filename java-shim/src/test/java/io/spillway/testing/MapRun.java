package io.spillway.testing;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.tools.check.StandaloneMapTask;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * One collector in one map task, for tests that drive its lifecycle by hand. Closing the run closes
 * the collector and deletes the task's local folders.
 */
public final class MapRun implements Records.Sink, AutoCloseable {
  public final StandaloneMapTask fixture;
  public final MapOutputCollector<Object, Object> collector;
  public final CapturedLog log = new CapturedLog();

  private final List<File> localDirs;

  /** Starts Spillway in a first attempt with one new local folder. */
  public static MapRun spillway(JobConf conf) throws Exception {
    return new MapRun(Confs.SPILLWAY, conf, 0, newFolder());
  }

  /** Starts the stock collector in a first attempt with one new local folder. */
  public static MapRun stock(JobConf conf) throws Exception {
    return new MapRun(Confs.STOCK, conf, 0, newFolder());
  }

  public static File newFolder() throws IOException {
    return Files.createTempDirectory("spillway-test").toFile();
  }

  /** Creates and initializes the named collector, as MapTask does. */
  @SuppressWarnings("unchecked")
  public MapRun(String collectorClass, JobConf conf, int attempt, File... localDirs)
      throws Exception {
    this.localDirs = Arrays.asList(localDirs);
    try {
      fixture = new StandaloneMapTask(conf, attempt, localDirs);
      collector =
          (MapOutputCollector<Object, Object>)
              ReflectionUtils.newInstance(conf.getClassByName(collectorClass), fixture.job);
      collector.init(fixture.context());
    } catch (Exception | Error e) {
      cleanUp();
      throw e;
    }
  }

  @Override
  public void collect(Object key, Object value, int partition)
      throws IOException, InterruptedException {
    collector.collect(key, value, partition);
  }

  /** Collects {@code records}, flushes and closes the collector, and opens what it wrote. */
  public MapOutput finish(Records records) throws Exception {
    records.emit(this);
    collector.flush();
    collector.close();
    return output();
  }

  /** The final files, found where the shuffle would look for them. */
  public MapOutput output() throws IOException {
    MapOutputFile paths = fixture.task.getMapOutputFile();
    return new MapOutput(
        fixture.job,
        new File(paths.getOutputFile().toUri().getPath()),
        new File(paths.getOutputIndexFile().toUri().getPath()));
  }

  /** Every file that is now in the task's local folders. */
  public List<File> files() {
    return Folders.filesIn(localDirs.toArray(new File[0]));
  }

  public List<File> spillFiles() {
    return files().stream().filter(file -> file.getName().contains("spill")).collect(toList());
  }

  public long counter(TaskCounter name) {
    return fixture.reporter.getCounter(name).getValue();
  }

  /** A counter of the group "Spillway". Asking creates it. */
  public long counter(String name) {
    return fixture.reporter.getCounter("Spillway", name).getValue();
  }

  /** All of the task's counters. Unlike {@link #counter(String)}, listing them creates none. */
  public Counters counters() throws ReflectiveOperationException {
    Method getter = Task.class.getDeclaredMethod("getCounters");
    getter.setAccessible(true);
    return (Counters) getter.invoke(fixture.task);
  }

  public boolean takeProgress() {
    return takeProgress(fixture.reporter);
  }

  /** Whether the task reported progress since the last call, as its heartbeat thread asks. */
  public static boolean takeProgress(Task.TaskReporter reporter) {
    try {
      Method reset = Task.TaskReporter.class.getDeclaredMethod("resetProgressFlag");
      reset.setAccessible(true);
      return (Boolean) reset.invoke(reporter);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("TaskReporter differs in this Hadoop version", e);
    }
  }

  /** Asserts that the task has no file, and no descriptor of a deleted one. */
  public void assertNothingLeft() {
    assertThat(files()).isEmpty();
    for (File folder : localDirs) {
      assertThat(ThisProcess.openFiles())
          .noneMatch(file -> file.startsWith(folder.getAbsolutePath()));
    }
  }

  @Override
  public void close() throws IOException {
    try {
      collector.close();
    } catch (InterruptedException e) {
      throw new IOException(e);
    } finally {
      cleanUp();
    }
  }

  private void cleanUp() {
    log.close();
    localDirs.forEach(FileUtils::deleteQuietly);
  }
}
