package io.spillway.fold;

import static io.spillway.fold.Numeric.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobConfigurable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What depends on the class as a whole: its ancestors, its types and its class file. */
class FoldProverTest {
  @Test
  void hadoopsSumReducersAreSums() {
    assertThat(reason(IntSumReducer.class)).isEqualTo("integer sum");
    assertThat(reason(WordCount.IntSumReducer.class)).isEqualTo("integer sum");
    assertThat(prove(LongSumReducer.class, true, LongWritable.class).fold.type)
        .isEqualTo(Fold.Type.LONG);
    assertThat(
            prove(org.apache.hadoop.mapred.lib.LongSumReducer.class, false, LongWritable.class)
                .reason)
        .isEqualTo("integer sum");
  }

  @Test
  void hadoopsSumReducersNeedNoBytecodeLibrary() throws Exception {
    List<String> loaded = new ArrayList<>();
    URL classes = FoldProver.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes}, getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            loaded.add(name);
            return name.startsWith("io.spillway")
                ? findClass(name)
                : super.loadClass(name, resolve);
          }
        }) {
      loader
          .loadClass(FoldProver.class.getName())
          .getMethod("prove", Class.class, boolean.class, Class.class, Class.class)
          .invoke(null, IntSumReducer.class, true, Text.class, IntWritable.class);
    }
    assertThat(loaded).contains(Fold.class.getName()).noneMatch(name -> name.contains(".asm."));
  }

  @Test
  void classesThatDoNotFitTheJobAreCalledBack() {
    assertThat(prove(IntSumReducer.class, true, LongWritable.class).reason)
        .contains("casts org.apache.hadoop.io.LongWritable to org.apache.hadoop.io.IntWritable");
    assertThat(
            FoldProver.prove(
                    WordCount.IntSumReducer.class, true, LongWritable.class, IntWritable.class)
                .reason)
        .contains("to org.apache.hadoop.io.Text");
    assertThat(reason(WidensOutput.class)).contains("writes org.apache.hadoop.io.LongWritable");
    assertThat(prove(IntSumReducer.class, false, IntWritable.class).reason)
        .contains("not a concrete");
    assertThat(reason(Template.class)).contains("not a concrete");
    assertThat(reason(Inner.class)).contains("no constructor without arguments");
    assertThat(reason(Reducer.class)).contains("does not override reduce");
  }

  @Test
  void theMethodsThatReallyRunAreTheOnesProven() {
    assertThat(reason(Inherits.class)).isEqualTo("integer sum");
    assertThat(reason(CallsSuper.class)).isEqualTo("integer sum");
    assertThat(reason(Maximum.class)).isEqualTo("integer maximum from 0");
    assertThat(reason(OverridesReduce.class)).contains("writes the constant 1");
    assertThat(reason(OverridesRun.class)).contains("overrides run");
    assertThat(reason(WritesInCleanup.class)).contains("writes outside reduce");
    assertThat(reason(InheritsCleanup.class)).contains("writes outside reduce");
  }

  @Test
  void configurationHooksAreFollowed() {
    assertThat(prove(ConfiguredSum.class, false, IntWritable.class).reason)
        .isEqualTo("integer sum");
    assertThat(reason(WorksInSetConf.class)).contains("Configuration.set", "setConf");
    assertThat(reason(WorksInConfigure.class)).contains("JobConf.setJobName", "configure");
  }

  @Test
  void anUnreadableClassFileIsCalledBack(@TempDir Path folder) throws Exception {
    Source source = new Source(true, INT, "$write(key, $it.next());");
    Source.compile(Collections.singletonList(source), folder);
    assertThat(source.verdict().fold).isNotNull();

    Path file = folder.resolve(source.compiled.getName() + ".class");
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
    assertThat(source.verdict().reason).contains("class file cannot be read");

    bytes[7] = 127; // the major version
    Files.write(file, bytes);
    assertThat(source.verdict().reason).contains("class file cannot be read", "version 127");

    Files.delete(file);
    assertThat(source.verdict().reason).contains("cannot be read", "Job0$Combine.class");
  }

  @Test
  void aKeyOfAnyClassMayOnlyBePassedOn() {
    assertThat(reasonUnderOwnKey(PassesKeyOn.class)).isEqualTo("integer sum");
    assertThat(reasonUnderOwnKey(ChangesKey.class)).contains("calls FoldProverTest$OwnKey.clear");
    assertThat(reasonUnderOwnKey(ReadsKey.class)).contains("uses FoldProverTest$OwnKey.weight");
  }

  /** The calls are those that Kotlin's compiler adds to a sum and to a comparison. */
  @Test
  void kotlinsNullChecksAreFollowed(@TempDir Path folder) throws Exception {
    Path runtime = folder.resolve("Intrinsics.java");
    Files.write(
        runtime,
        Arrays.asList(
            "package kotlin.jvm.internal; public class Intrinsics {",
            "public static native void checkNotNull(Object o);",
            "public static native void checkNotNullParameter(Object o, String name);",
            "public static native void checkNotNullExpressionValue(Object o, String name);",
            "public static native int compare(int a, int b); }"));
    String kotlin = "kotlin.jvm.internal.Intrinsics.";
    String start = kotlin + "checkNotNullParameter(key, \"key\"); int a = 0; $each ";
    String write = "} $write(Objects.requireNonNull(key), new $W(a));";
    String add = kotlin + "checkNotNullExpressionValue(v, \"next\"); a += v.get();";
    String raise = "if (" + kotlin + "compare(v.get(), a) > 0) a = v.get();";
    String fail = kotlin + "checkNotNull(unset);";
    Source sum = new Source(true, INT, start + add + write);
    Source maximum = new Source(false, INT, start + raise + write);
    Source failing = new Source(true, INT, "Object unset; |||" + fail + start + add + write);
    Source.compile(Arrays.asList(sum, maximum, failing), folder, runtime.toString());
    assertThat(sum.verdict().reason).isEqualTo("integer sum");
    assertThat(maximum.verdict().reason).isEqualTo("integer maximum from 0");
    assertThat(failing.verdict().reason).contains("can throw");
  }

  private static String reasonUnderOwnKey(Class<?> combiner) {
    return FoldProver.prove(combiner, true, OwnKey.class, IntWritable.class).reason;
  }

  private static String reason(Class<?> combiner) {
    return prove(combiner, true, IntWritable.class).reason;
  }

  private static Verdict prove(Class<?> combiner, boolean newApi, Class<?> valueClass) {
    return FoldProver.prove(combiner, newApi, Text.class, valueClass);
  }

  static class OwnKey {
    int weight;

    void clear() {
      weight = 0;
    }
  }

  static class PassesKeyOn extends IntSumReducer<OwnKey> {}

  static class ChangesKey extends PassesKeyOn {
    @Override
    public void reduce(OwnKey key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      key.clear();
      super.reduce(key, values, context);
    }
  }

  static class ReadsKey extends PassesKeyOn {
    @Override
    public void reduce(OwnKey key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, new IntWritable(key.weight));
    }
  }

  static class Inherits extends IntSumReducer<Text> {}

  @SuppressWarnings("ClassCanBeStatic")
  class Inner extends Inherits {}

  static class CallsSuper extends Inherits {
    @Override
    public void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      super.reduce(key, values, context);
    }
  }

  static class OverridesReduce extends Inherits {
    @Override
    public void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, new IntWritable(1));
    }
  }

  static class OverridesRun extends Inherits {
    @Override
    public void run(Context context) {}
  }

  static class WritesInCleanup extends Inherits {
    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(new Text("end"), new IntWritable());
    }
  }

  static class InheritsCleanup extends WritesInCleanup {}

  abstract static class Template extends Reducer<Text, IntWritable, Text, Writable> {
    int step(int acc, int value) {
      return acc + value;
    }

    Writable wrap(int result) {
      return new IntWritable(result);
    }

    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      int acc = 0;
      for (IntWritable value : values) {
        acc = step(acc, value.get());
      }
      context.write(key, wrap(acc));
    }
  }

  static class Maximum extends Template {
    @Override
    int step(int acc, int value) {
      return Math.max(acc, value);
    }
  }

  static class WidensOutput extends Template {
    @Override
    Writable wrap(int result) {
      return new LongWritable(result);
    }
  }

  static class WorksInSetConf extends Inherits implements Configurable {
    @Override
    public void setConf(Configuration conf) {
      conf.set("combined", "true");
    }

    @Override
    public Configuration getConf() {
      return null;
    }
  }

  static class WorksInConfigure extends Inherits implements JobConfigurable {
    @Override
    public void configure(JobConf job) {
      job.setJobName("combined");
    }
  }

  static class ConfiguredSum extends Configured
      implements org.apache.hadoop.mapred.Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void configure(JobConf job) {
      setConf(job);
    }

    @Override
    public void reduce(
        Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter r)
        throws IOException {
      int sum = 0;
      while (values.hasNext()) {
        sum += values.next().get();
      }
      out.collect(key, new IntWritable(sum));
    }

    @Override
    public void close() {}
  }
}
