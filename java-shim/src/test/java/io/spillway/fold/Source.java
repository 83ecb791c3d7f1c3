package io.spillway.fold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import javax.tools.ToolProvider;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Reducer;

/**
 * A combiner with Text keys, written once for both APIs and for any value class.
 *
 * <p>In its code, {@code $W}, {@code $p} and {@code $B} are the value's Writable, primitive and
 * box; {@code $each} opens a loop over each value {@code v}, {@code $it} is the values' iterator,
 * and {@code $write} emits. {@code $setup} and {@code $cleanup} declare those methods.
 */
public final class Source {
  public final boolean newApi;
  public final Class<?> valueClass;

  /** Set by {@link #compile}. */
  public Class<?> compiled;

  public final Numeric numeric;
  private final String code;

  /** {@code code} is the body of reduce, after the class's other members and "|||", if any. */
  public Source(boolean newApi, Numeric numeric, String code) {
    this(newApi, numeric.valueClass(), numeric, code);
  }

  public Source(boolean newApi, Class<?> valueClass, String code) {
    this(newApi, valueClass, Numeric.INT, code);
  }

  private Source(boolean newApi, Class<?> valueClass, Numeric numeric, String code) {
    this.newApi = newApi;
    this.valueClass = valueClass;
    this.numeric = numeric;
    this.code = code;
  }

  Verdict verdict() {
    return FoldProver.prove(compiled, newApi, Text.class, valueClass);
  }

  /** One run of javac for all, as starting it takes longer than compiling them. */
  public static void compile(List<Source> sources, Path folder, String... options)
      throws IOException, ClassNotFoundException {
    List<String> arguments = new ArrayList<>(Arrays.asList(options));
    arguments.addAll(Arrays.asList("-proc:none", "-nowarn", "-cp", hadoopJars()));
    for (int i = 0; i < sources.size(); i++) {
      Path file = folder.resolve("Job" + i + ".java");
      Files.write(file, sources.get(i).text("Job" + i).getBytes(UTF_8));
      arguments.add(file.toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(new String[0]));
    assertThat(status).as(errors.toString("UTF-8")).isZero();
    ClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, Source.class.getClassLoader());
    for (int i = 0; i < sources.size(); i++) {
      sources.get(i).compiled = loader.loadClass("Job" + i + "$Combine");
    }
  }

  private static String hadoopJars() {
    StringJoiner path = new StringJoiner(":");
    for (Class<?> type : Arrays.asList(Text.class, Reducer.class, InterfaceAudience.class)) {
      path.add(type.getProtectionDomain().getCodeSource().getLocation().getPath());
    }
    return path.toString();
  }

  /** The combiner is nested in a job's class, which has any members that come before "^^^". */
  private String text(String job) {
    int outer = code.indexOf("^^^");
    int members = code.indexOf("|||");
    String api = newApi ? "mapreduce" : "mapred";
    return expand(
        String.join(
            "\n",
            "import java.io.IOException; import java.util.*; import org.apache.hadoop.io.*;",
            "import org.apache.hadoop." + api + ".*;",
            "public class " + job + " {" + (outer < 0 ? "" : code.substring(0, outer)),
            "public static class Combine extends",
            (newApi ? "" : "MapReduceBase implements ") + "Reducer<Text, $W, Text, $W> {",
            members < 0 ? "" : code.substring(outer < 0 ? 0 : outer + 3, members),
            "@Override public void reduce(Text key,",
            newApi
                ? "Iterable<$W> values, Context out) throws IOException, InterruptedException {"
                : "Iterator<$W> values, OutputCollector<Text, $W> out, Reporter reporter)"
                    + " throws IOException {",
            code.substring(members < 0 ? 0 : members + 3),
            "}}}"));
  }

  private String expand(String text) {
    String throwing = " throws IOException, InterruptedException";
    return text.replace(
            "$each",
            newApi ? "for ($W v : values) {" : "while ($it.hasNext()) { $W v = $it.next();")
        .replace("$it", newApi ? "values.iterator()" : "values")
        .replace("$write", newApi ? "out.write" : "out.collect")
        .replace("$reporter", newApi ? "out" : "reporter")
        .replace(
            "$setup",
            newApi
                ? "protected void setup(Context c)" + throwing
                : "public void configure(JobConf c)")
        .replace("$superSetup", newApi ? "super.setup(c)" : "super.configure(c)")
        .replace(
            "$cleanup",
            newApi
                ? "protected void cleanup(Context c)" + throwing
                : "public void close() throws IOException")
        .replace("$superCleanup", newApi ? "super.cleanup(c)" : "super.close()")
        .replace("$W", valueClass.getSimpleName())
        .replace("$p", numeric.primitive)
        .replace("$B", numeric.box);
  }

  @Override
  public String toString() {
    return (newApi ? "new API, " : "old API, ") + valueClass.getSimpleName() + ": " + expand(code);
  }
}
