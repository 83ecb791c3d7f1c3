package io.spillway.fold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.spillway.testing.Confs;
import io.spillway.tools.check.StandaloneMapTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Task.CombinerRunner;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progress;

/** Checks a verdict by running the class in Hadoop's {@link CombinerRunner}. */
final class RealRun {
  private static final Map<Numeric, RealRun> BY_TYPE = new EnumMap<>(Numeric.class);

  private final Numeric numeric;
  private final StandaloneMapTask task;
  private final List<List<Number>> groups = new ArrayList<>();
  private final List<byte[]> keysAndValues = new ArrayList<>();

  /** The input is every sequence of up to three edge values, and some long ones. */
  private RealRun(Numeric numeric) throws IOException {
    this.numeric = numeric;
    task = new StandaloneMapTask(Confs.job(Text.class, numeric.valueClass(), 1), 0);
    Number[] edges = numeric.edges();
    for (Number a : edges) {
      groups.add(Collections.singletonList(a));
      for (Number b : edges) {
        groups.add(Arrays.asList(a, b));
        Arrays.stream(edges).forEach(c -> groups.add(Arrays.asList(a, b, c)));
      }
    }
    Random random = new Random(1);
    for (int length = 4; length < 200; length *= 2) {
      groups.add(Arrays.asList(random.ints(length, -9, 99).boxed().toArray(Number[]::new)));
    }
    Collections.shuffle(groups, random);
    for (int group = 0; group < groups.size(); group++) {
      for (Number value : groups.get(group)) {
        keysAndValues.add(WritableUtils.toByteArray(new Text("key" + group)));
        keysAndValues.add(WritableUtils.toByteArray(numeric.of(value)));
      }
    }
  }

  static void assertComputes(Source source, Fold fold) throws Exception {
    if (!BY_TYPE.containsKey(source.numeric)) {
      BY_TYPE.put(source.numeric, new RealRun(source.numeric));
    }
    BY_TYPE.get(source.numeric).check(source, fold);
  }

  private void check(Source source, Fold fold) throws Exception {
    if (fold.op != Fold.Op.FIRST) {
      assertThat(numeric.isFloating() || !fold.op.name().startsWith("IF")).isTrue();
      assertThat(fold.type.name()).as("%s", source).isEqualTo(numeric.name());
    }
    List<String> output = run(source);
    assertThat(output.size()).as("records from %s", source).isEqualTo(groups.size());
    for (int group = 0; group < groups.size(); group++) {
      Number result = apply(fold, groups.get(group));
      Number refolded = apply(fold, Collections.singletonList(result));
      // The collector folds its own output again, so that must change nothing.
      for (Number expected : Arrays.asList(result, refolded)) {
        if (!output.get(group).equals("key" + group + "=" + numeric.of(expected))) {
          fail("%s is no %s: %s gives %s", source, fold, groups.get(group), output.get(group));
        }
      }
    }
  }

  private List<String> run(Source source) throws Exception {
    JobConf job = task.job;
    job.setClassLoader(source.compiled.getClassLoader());
    job.unset("mapred.combiner.class");
    job.set(
        source.newApi ? MRJobConfig.COMBINE_CLASS_ATTR : "mapred.combiner.class",
        source.compiled.getName());
    List<String> output = new ArrayList<>();
    CombinerRunner.<Text, Writable>create(
            job, task.task.getTaskID(), new Counters.Counter(), task.reporter, null)
        .combine(new Input(), (key, value) -> output.add(key + "=" + value));
    return output;
  }

  /** What {@link Fold} documents. */
  private Number apply(Fold fold, List<Number> values) {
    if (fold.op == Fold.Op.FIRST) {
      return values.get(0);
    }
    if (numeric.isFloating()) {
      double acc = Double.longBitsToDouble(fold.start);
      for (Number value : values) {
        acc = apply(fold.op, acc, value.doubleValue());
      }
      return acc;
    }
    long acc = fold.start;
    for (Number value : values) {
      long v = value.longValue();
      acc =
          fold.op == Fold.Op.SUM
              ? acc + v
              : fold.op == Fold.Op.MIN ? Math.min(acc, v) : Math.max(acc, v);
    }
    return acc;
  }

  private double apply(Fold.Op op, double acc, double v) {
    switch (op) {
      case SUM:
        return numeric == Numeric.FLOAT ? (float) acc + (float) v : acc + v;
      case MIN:
        return Math.min(acc, v);
      case MAX:
        return Math.max(acc, v);
      case IF_LESS:
        return v < acc ? v : acc;
      case IF_LESS_OR_EQUAL:
        return v <= acc ? v : acc;
      case IF_GREATER:
        return v > acc ? v : acc;
      default:
        return v >= acc ? v : acc;
    }
  }

  private final class Input implements RawKeyValueIterator {
    private int at = -2;

    @Override
    public boolean next() {
      at += 2;
      return at < keysAndValues.size();
    }

    @Override
    public DataInputBuffer getKey() {
      return buffer(keysAndValues.get(at));
    }

    @Override
    public DataInputBuffer getValue() {
      return buffer(keysAndValues.get(at + 1));
    }

    private DataInputBuffer buffer(byte[] bytes) {
      DataInputBuffer buffer = new DataInputBuffer();
      buffer.reset(bytes, bytes.length);
      return buffer;
    }

    @Override
    public Progress getProgress() {
      return null;
    }

    @Override
    public void close() {}
  }
}
