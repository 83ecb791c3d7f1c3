package io.spillway.bench;

import static io.spillway.bench.TimedTask.print;
import static java.util.stream.Collectors.toList;

import io.spillway.reduce.ReduceTaskFixture;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Times a real reduce task from its shuffle's {@code init} to its {@code close}. */
final class TimedReduce extends ShuffleProbe {
  /** The servers to fetch from. Without any, the task reads local files. */
  static final String NODES = "bench.nodes";

  private Stopwatch stopwatch;
  private Reporter reporter;

  static void run(JobConf conf, File folder) throws Exception {
    install(conf, TimedReduce.class);
    int maps = conf.getInt(TimedTask.MAPS, 0);
    ReduceTaskFixture fixture =
        new ReduceTaskFixture(conf, maps, conf.getInt(TimedTask.ATTEMPT, 0), folder);
    String[] nodes = conf.getStrings(NODES);
    if (nodes == null) {
      Path outputs = Paths.get(conf.get(MapOutputs.FOLDER));
      fixture.fetchLocally(
          IntStream.range(0, maps)
              .mapToObj(map -> MapOutputs.file(outputs, map).toFile())
              .collect(toList()));
    } else {
      Map<TaskAttemptID, String> addresses = new LinkedHashMap<>();
      for (int map = 0; map < maps; map++) {
        addresses.put(ReduceTaskFixture.mapId(map, 0), nodes[map % nodes.length]);
      }
      fixture.announce(addresses);
    }
    // A task's JVM on YARN has done these before it creates the shuffle.
    FileSystem.getLocal(fixture.job);
    DefaultMetricsSystem.initialize("ReduceTask");
    fixture.task.run(fixture.job, fixture.umbilical);
    print("digest", digest);
  }

  @Override
  public void init(Context<Object, Object> context) {
    reporter = context.getReporter();
    stopwatch = new Stopwatch();
    super.init(context);
  }

  @Override
  public void close() {
    super.close();
    stopwatch.stopAndPrint();
    print("native", reporter.getCounter("Spillway", "NATIVE_REDUCE_TASKS").getValue());
  }
}
