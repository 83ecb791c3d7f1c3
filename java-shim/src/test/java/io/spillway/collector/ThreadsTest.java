package io.spillway.collector;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.wordJob;
import static io.spillway.testing.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.MapRun;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ThreadsTest {
  private static final int THREADS = 4;

  private final ExecutorService pool = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() throws InterruptedException {
    pool.shutdownNow();
    assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void fourThreadsMayCollectAtOnce() throws Exception {
    JobConf conf = wordJob(THREADS);
    try (MapRun run = MapRun.spillway(conf)) {
      Records all = Records.NONE;
      List<Future<?>> mappers = new ArrayList<>();
      for (int thread = 0; thread < THREADS; thread++) {
        // A partition for each thread makes the order of emission known.
        int partition = thread;
        Records own = out -> words(40_000, 1).emit((k, v, p) -> out.collect(k, v, partition));
        mappers.add(start(own, run));
        all = all.then(own);
      }
      for (Future<?> mapper : mappers) {
        mapper.get();
      }
      assertMatchesModel(conf, Outcome.ofSpillway(run, Records.NONE), all);
    }
  }

  @Test
  void tasksMayRunSideBySideInOneJvm() throws Exception {
    List<Future<Outcome>> tasks = new ArrayList<>();
    for (int task = 1; task <= THREADS; task++) {
      int partitions = task;
      tasks.add(pool.submit(() -> assertAsModel(wordJob(partitions), words(50_000, partitions))));
    }
    for (Future<Outcome> task : tasks) {
      assertThat(task.get().spillsBeforeFlush).isPositive();
    }
  }

  /** Hadoop does not wait for a failed task's mapper threads before it flushes and closes. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void threadsThatOutliveTheTaskGetAnException(boolean flush) throws Exception {
    try (MapRun run = MapRun.spillway(wordJob(3))) {
      List<Future<?>> mappers = new ArrayList<>();
      for (int thread = 0; thread < THREADS; thread++) {
        mappers.add(start(words(Integer.MAX_VALUE, 3), run));
      }
      while (run.spillFiles().size() < 2) {
        Thread.sleep(1);
      }
      if (flush) {
        run.collector.flush();
      }
      run.collector.close();
      for (Future<?> mapper : mappers) {
        assertThatThrownBy(mapper::get).cause().isInstanceOf(IOException.class);
      }
      assertThat(run.spillFiles()).isEmpty();
    }
  }

  @Test
  void usersCodeSeesTheTasksClassLoaderOnEveryThread() throws Exception {
    Set<ClassLoader> seen = ConcurrentHashMap.newKeySet();
    JobConf conf = wordJob(2);
    ScriptedComparator.install(
        conf,
        (Text a, Text b) -> {
          seen.add(Thread.currentThread().getContextClassLoader());
          return a.compareTo(b);
        });
    ClassLoader loader = new ClassLoader(getClass().getClassLoader()) {};
    pool.submit(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              return Outcome.ofSpillway(conf, words(SPILLING, 2));
            })
        .get();
    assertThat(seen).containsExactly(loader);
  }

  private Future<?> start(Records records, MapRun run) {
    return pool.submit(() -> {
      records.emit(run);
      return null;
    });
  }
}
