package io.spillway.fold;

import static io.spillway.fold.Numeric.DOUBLE;
import static io.spillway.fold.Numeric.FLOAT;
import static io.spillway.fold.Numeric.INT;
import static io.spillway.fold.Numeric.LONG;
import static io.spillway.fold.Numeric.VINT;
import static io.spillway.fold.Numeric.VLONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways that people write folds. Each must be proven, in both APIs. */
class SpellingsTest {
  private static final String LOOP = " $each a += v.get(); } ";
  private static final String WRITE = " $write(key, new $W(a));";
  private static final String SUM = "$p a = 0;" + LOOP;
  private static final String KEEP_ONE = "keep one value";

  @TempDir Path folder;
  private final Map<Source, String> expected = new LinkedHashMap<>();

  @Test
  void sumsAreProven() throws Exception {
    expect("integer sum", SUM + WRITE, INT, LONG, VINT, VLONG);
    expect("float sum", SUM + WRITE, FLOAT);
    for (String code :
        new String[] {
          "private $W r = new $W(); |||" + SUM + "r.set(a); $write(key, r);",
          "private static final $W R = new $W(); |||" + SUM + "R.set(a); $write(key, R);",
          "private static $W r = new $W(); |||" + SUM + "r.set(a); $write(key, r);",
          "$W r; $setup { $superSetup; r = new $W(); } |||" + SUM + "r.set(a); $write(key, r);",
          "$W r; |||" + SUM + "if (r == null) r = new $W(); r.set(a); $write(key, r);",
          "$setup {} $cleanup { $superCleanup; } |||" + SUM + WRITE,
          "static final Object LOG = java.util.logging.Logger.getLogger(\"x\"); |||" + SUM + WRITE,
          "$p a = 0; Iterator<$W> i = $it; while (i.hasNext()) a = i.next().get() + a;" + WRITE,
          "$p a = 0; Iterator<$W> i = $it; do a += i.next().get(); while (i.hasNext());" + WRITE,
          "$B a = ($p) 0;" + LOOP + WRITE,
          "$p a = 0; $each a = $B.sum(a, v.get()); }" + WRITE,
          "$p a; ||| a = 0;" + LOOP + WRITE,
          "$p a; |||" + LOOP + WRITE + "a = 0;",
          "$W r = new $W(); ||| r.set(0); $each r.set(r.get() + v.get()); } $write(key, r);",
          "$W last = null; $p a = 0; $each a += v.get(); last = v; } last.set(a); $write(key, last);",
          "private $p add($p x, $W y) { return x + y.get(); } ||| $p a = 0; $each a = add(a, v); }"
              + WRITE,
          "static $p total(Iterator<$W> i) { $p a = 0; while (i.hasNext()) a += i.next().get();"
              + " return a; } ||| $write(key, new $W(total($it)));",
          "int n = 0; $p a = 0; $each a += v.get(); n++; $reporter.progress(); }" + WRITE,
          "Text k = new Text(); |||" + SUM + "k.set(key); $write(k, new $W(a));",
          SUM + "$write(new Text(key), new $W(a));",
        }) {
      expect("integer sum", code, INT);
      expect("double sum", code, DOUBLE);
    }
    expect("integer sum", "long a = 0;" + LOOP + "$write(key, new $W((int) a));", INT);
    expect("integer sum", "$p a = $it.next().get();" + LOOP + WRITE, LONG);
    assertAllProven();
  }

  @Test
  void minimaAndMaximaAreProvenWithTheirStart() throws Exception {
    for (String update :
        new String[] {
          "a = Math.max(a, v.get());",
          "a = $B.max(v.get(), a);",
          "if (v.get() > a) a = v.get();",
          "$p x = v.get(); if (a <= x) { a = x; }",
          "a = a > v.get() ? a : v.get();",
          "if (v.get() < a) continue; a = v.get();",
          "if ($B.compare(v.get(), a) > 0) a = v.get();",
        }) {
      String loop = " $each " + update + " }" + WRITE;
      expect("integer maximum", "$p a = $B.MIN_VALUE;" + loop, INT);
      expect("integer maximum", "$p a = $it.next().get();" + loop, VLONG);
      expect("integer maximum from 0", "$p a = 0;" + loop, LONG);
    }
    for (String code :
        new String[] {
          "long a = Long.MAX_VALUE; $each a = Math.min(a, v.get()); } $write(key, new $W(($p) a));",
          "$B a = null; $each if (a == null || v.get() < a) a = v.get(); }" + WRITE,
          "boolean first = true; $p a = 0; $each if (first || v.get() < a) a = v.get();"
              + " first = false; }"
              + WRITE,
          "$W r = new $W(); ||| r.set($B.MAX_VALUE); $each if (v.compareTo(r) < 0) r.set(v.get()); }"
              + " $write(key, r);",
        }) {
      expect("integer minimum", code, VINT, LONG);
    }
    String min = " $each a = Math.min(a, v.get()); }" + WRITE;
    String ifGreater = " $each if (v.get() > a) a = v.get(); }" + WRITE;
    expect("integer minimum from 9999", "$p a = 9999;" + min, INT);
    expect("double minimum from Infinity", "$p a = $it.next().get();" + min, DOUBLE);
    expect("float minimum from 3.4028235E38", "$p a = $B.MAX_VALUE;" + min, FLOAT);
    expect("float maximum from -Infinity", "$p a = $B.NEGATIVE_INFINITY;" + ifGreater, FLOAT);
    expect("double maximum from 4.9E-324", "$p a = $B.MIN_VALUE;" + ifGreater, DOUBLE);
    expect("double maximum from 0.0", "$p a = 0;" + ifGreater, DOUBLE);
    expect(
        "float maximum from 0.0",
        "double a = 0; $each a = Math.max(a, v.get()); } $write(key, new $W((float) a));",
        FLOAT);
    assertAllProven();
  }

  @Test
  void keepingOneValueIsProven() throws Exception {
    for (String code :
        new String[] {
          "$write(key, $it.next());",
          "if ($it.hasNext()) $write(key, $it.next());",
          "$each $write(key, v); break; }",
          "boolean done = false; $each if (!done) $write(key, v); done = true; }",
        }) {
      expect(KEEP_ONE, code, FLOAT);
      expect(KEEP_ONE, code, Text.class, BytesWritable.class, BooleanWritable.class);
    }
    expect(
        KEEP_ONE, "$W a = null; $each if (a == null) a = new $W(v); } $write(key, a);", Text.class);
    expect(KEEP_ONE, "$write(key, NullWritable.get());", NullWritable.class);
    expect(KEEP_ONE, "static final $W N = $W.get(); ||| $write(key, N);", NullWritable.class);
    assertAllProven();
  }

  @Test
  void java8BytecodeIsProvenToo() throws Exception {
    expect(
        "integer sum",
        "private static final $W R = new $W(); private $p get($W v) { return v.get(); }"
            + " ||| $p a = 0; $each a += get(v); } R.set(a); $write(key, R);",
        LONG);
    assertAllProven("-source", "8", "-target", "8", "-g:none");
  }

  private void expect(String fold, String code, Numeric... types) {
    for (Numeric type : types) {
      expected.put(new Source(true, type, code), fold);
      expected.put(new Source(false, type, code), fold);
    }
  }

  private void expect(String fold, String code, Class<?>... valueClasses) {
    for (Class<?> valueClass : valueClasses) {
      expected.put(new Source(true, valueClass, code), fold);
      expected.put(new Source(false, valueClass, code), fold);
    }
  }

  private void assertAllProven(String... javacOptions) throws Exception {
    Source.compile(new ArrayList<>(expected.keySet()), folder, javacOptions);
    for (Map.Entry<Source, String> entry : expected.entrySet()) {
      Source source = entry.getKey();
      Verdict verdict = source.verdict();
      assertThat(verdict.reason).as("%s", source).isEqualTo(entry.getValue());
      if (source.valueClass == source.numeric.valueClass()) {
        RealRun.assertComputes(source, verdict.fold);
      }
    }
  }
}
