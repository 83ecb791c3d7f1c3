package io.spillway.fold;

import static io.spillway.fold.Numeric.INT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** No class makes the prover take long, or throw. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WorkLimitTest {
  private static final String SUM = "$p a = 0; $each a += v.get(); } $write(key, new $W(a));";

  @TempDir Path folder;

  @Test
  void aDiamondOfInterfacesIsWalkedOnce() throws Exception {
    // Walking every path would pass the work limit.
    int depth = 18;
    for (int level = 0; level <= depth; level++) {
      String[] parents = level == 0 ? null : new String[] {"A" + (level - 1), "B" + (level - 1)};
      for (String name : new String[] {"A" + level, "B" + level}) {
        ClassWriter writer = new ClassWriter(0);
        int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_INTERFACE | Opcodes.ACC_ABSTRACT;
        writer.visit(Opcodes.V1_8, access, name, null, "java/lang/Object", parents);
        Files.write(folder.resolve(name + ".class"), writer.toByteArray());
      }
    }
    Combiner combiner = new Combiner(compile(SUM).compiled, true, Text.class, IntWritable.class);
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      Class<?> deepest = loader.loadClass("A" + depth);
      assertThat(combiner.isSubtype(deepest, "B0")).isTrue();
      assertThat(combiner.isSubtype(deepest, "Unrelated")).isFalse();
    }
  }

  @Test
  void rereadingALargeClassCountsAsWork() throws Exception {
    String padding =
        repeat(2000, i -> "static int aMethodThatIsNeverCalled" + i + "() {return 0;}");
    String fields = repeat(100, i -> "private static $W f" + i + " = new $W();");
    String uses = repeat(100, i -> "f" + i + ".set(0);");
    assertThat(compile(padding + fields + "|||" + uses + SUM).verdict().reason)
        .contains("too large");
  }

  @Test
  void aVeryLongNameIsRefused() throws Exception {
    assertThat(compile("int " + repeat(3000, i -> "x") + "; |||" + SUM).verdict().reason)
        .contains("too large");
  }

  @Test
  void anEndlessClassFileIsRefused() throws Exception {
    compile(SUM);
    assertThat(reasonWhenReading(Zeros::new)).contains("too large");
  }

  @Test
  @SuppressWarnings("OverrideThrowableToString")
  void whateverTheLoaderThrowsEndsOnlyTheProof() throws Exception {
    compile(SUM);
    Error unprintable =
        new AssertionError() {
          @Override
          public String toString() {
            throw this;
          }
        };
    for (Error error :
        new Error[] {
          new StackOverflowError(), new OutOfMemoryError(), new LinkageError(), unprintable
        }) {
      Supplier<InputStream> failing =
          () -> {
            throw error;
          };
      assertThat(reasonWhenReading(failing)).contains(error.getClass().getName());
    }
  }

  private String reasonWhenReading(Supplier<InputStream> classFile) throws Exception {
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader()) {
          @Override
          public InputStream getResourceAsStream(String name) {
            return classFile.get();
          }
        }) {
      Class<?> type = loader.loadClass("Job0$Combine");
      return FoldProver.prove(type, true, Text.class, IntWritable.class).reason;
    }
  }

  private Source compile(String code) throws Exception {
    Source source = new Source(true, INT, code);
    Source.compile(Collections.singletonList(source), folder);
    return source;
  }

  private static String repeat(int count, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(joining());
  }

  private static final class Zeros extends InputStream {
    @Override
    public int read() {
      return 0;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      return length;
    }
  }
}
