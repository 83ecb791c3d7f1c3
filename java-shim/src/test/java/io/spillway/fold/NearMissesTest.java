package io.spillway.fold;

import static io.spillway.fold.Numeric.DOUBLE;
import static io.spillway.fold.Numeric.FLOAT;
import static io.spillway.fold.Numeric.INT;
import static io.spillway.fold.Numeric.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Combiners that look like folds and are not. Each verdict must name the cause. */
class NearMissesTest {
  private static final String LOOP = " $each a += v.get(); } ";
  private static final String WRITE = " $write(key, new $W(a));";
  private static final String TOTAL = "$p a = 0;" + LOOP;
  private static final String SUM = TOTAL + WRITE;
  private static final String PRINT = " System.out.println(); ";

  @TempDir Path folder;
  private final Map<Source, String> expected = new LinkedHashMap<>();

  @Test
  void otherArithmeticIsCalledBack() throws Exception {
    refuse(INT, "tests the running sum", TOTAL + "a = Math.min(a, 1000000);" + WRITE);
    refuse(
        INT, "tests the running sum", "$p a = 0; $each a += v.get(); if (a > 9) break; }" + WRITE);
    refuse(INT, "tests the running sum", TOTAL + "if (a != 0)" + WRITE);
    refuse(INT, "a filter is not", "$p a = 0; $each if (v.get() > 0) a += v.get(); }" + WRITE);
    refuse(INT, "starts from 1", "$p a = 1;" + LOOP + WRITE);
    refuse(INT, "writes a count", "$p a = 0; $each a++; }" + WRITE);
    refuse(INT, "tests a count", "$p a = 0, n = 0; $each if (n++ < 99) a += v.get(); }" + WRITE);
    refuse(INT, "arithmetic other", "$p a = 0; $each a += v.get(); a += v.get(); }" + WRITE);
    refuse(INT, "divides", "$p a = 0, n = 0; $each a += v.get(); n++; } a /= n;" + WRITE);
    refuse(INT, "Math.addExact", "$p a = 0; $each a = Math.addExact(a, v.get()); }" + WRITE);
    refuse(INT, "arithmetic other", "short a = 0;" + LOOP + WRITE);
    refuse(INT, "cast", "double a = 0;" + LOOP + "$write(key, new $W((int) a));");
    refuse(LONG, "cast", "int a = 0;" + LOOP + WRITE);
    refuse(INT, "tests", "$p a = 0; $each if (v.get() - a > 0) a = v.get(); }" + WRITE);
    refuse(INT, "the constant 0", "$each } " + SUM);
    assertAllRefused();
  }

  @Test
  void floatingPointFoldsThatDifferOnSomeInputAreCalledBack() throws Exception {
    refuse(FLOAT, "kept in a double", "double a = 0;" + LOOP + "$write(key, new $W((float) a));");
    refuse(DOUBLE, "from the first value", "$p a = $it.next().get();" + LOOP + WRITE);
    refuse(DOUBLE, "starts from -0.0", "$p a = -0.0;" + LOOP + WRITE);
    refuse(DOUBLE, "NaN", "$p a = $it.next().get(); $each if (v.get() > a) a = v.get(); }" + WRITE);
    refuse(DOUBLE, "NaN", "$p a = 0; $each a = a > v.get() ? a : v.get(); }" + WRITE);
    refuse(FLOAT, "NaN", "$p a = 0; $each if ($B.compare(v.get(), a) < 0) a = v.get(); }" + WRITE);
    refuse(FLOAT, "NaN", "$p a = $B.NaN; $each a = Math.max(a, v.get()); }" + WRITE);
    assertAllRefused();
  }

  @Test
  void stateAndAliasesAreFollowed() throws Exception {
    refuse(INT, "earlier key", "$p a; |||" + LOOP + WRITE);
    refuse(INT, "earlier key", "$p a; ||| $each a = Math.max(a, v.get()); }" + WRITE);
    refuse(
        INT,
        "earlier key",
        "$W r = new $W(); ||| $each r.set(r.get() + v.get()); } $write(key, r);");
    refuse(INT, "starts from 1", "$p s; ||| $p a = s; s = 1;" + LOOP + WRITE);
    refuse(
        INT,
        "earlier key's",
        "Text k; |||" + TOTAL + "if (k == null) k = key; $write(k, new $W(a));");
    refuse(
        INT,
        "not a plain",
        "$W m = null; $each if (m == null || v.get() > m.get()) m = v; } $write(key, m);");
    refuse(
        INT, "it writes", "$W r = $it.next(); $each r.set(r.get() + v.get()); } $write(key, r);");
    refuse(Text.class, "latest value", "$W first = $it.next(); $each } $write(key, first);");
    assertAllRefused();
  }

  @Test
  void staticFieldsThatOtherCodeCanSeeAreCalledBack() throws Exception {
    String use = " |||" + TOTAL + "r.set(a); $write(key, r);";
    refuse(INT, "static field", "static $W r = new $W();" + use);
    refuse(
        INT, "static field", "private static $W r = new $W(); static $W get() { return r; }" + use);
    refuse(
        INT, "static field", "Object leak = Combine.r; ^^^ private static $W r = new $W();" + use);
    refuse(INT, "static field", "static $W q; private static $W r = q = new $W();" + use);
    refuse(INT, "static field", "private static $W r = new $W() {};" + use);
    refuse(INT, "static field", "private static $p s; ||| $p a = s;" + LOOP + WRITE);
    refuse(INT, "sets the static field", "private static $p a; ||| a = 0;" + LOOP + WRITE);
    assertAllRefused();
  }

  @Test
  void sideEffectsAreCalledBack() throws Exception {
    refuse(INT, "getCounter", SUM + "$reporter.getCounter(\"a\", \"b\").increment(1);");
    refuse(INT, "uses System.out", "$each System.out.println(v); } " + SUM);
    refuse(INT, "<init>", "Combine() {" + PRINT + "} |||" + SUM);
    refuse(INT, "ArrayList", "List<$W> all = new ArrayList<>(); |||" + SUM);
    refuse(INT, "uses System.out", "$setup {" + PRINT + "} |||" + SUM);
    refuse(INT, "uses System.out", "$cleanup {" + PRINT + "} |||" + SUM);
    refuse(
        INT, "uses System.out", "boolean b; $cleanup { if (b)" + PRINT + "} ||| b = true;" + SUM);
    refuse(INT, "finalizer", "protected void finalize() {" + PRINT + "} |||" + SUM);
    refuse(INT, "Job", "static void log() {} ^^^ ||| log();" + SUM);
    refuse(INT, "try", "try {" + SUM + "} catch (IOException e) {}");
    refuse(INT, "lambda", "$it.forEachRemaining(v -> {});" + SUM);
    refuse(INT, "array", "int[] none = new int[-1];" + SUM);
    refuse(INT, "on null", "$W r; |||" + TOTAL + "r.set(a); $write(key, r);");
    assertAllRefused();
  }

  @Test
  void anythingButOneRecordWithTheSameKeyIsCalledBack() throws Exception {
    refuse(INT, "another key", TOTAL + "$write(new Text(\"all\"), new $W(a));");
    refuse(INT, "changes the key", TOTAL + "key.set(\"all\");" + WRITE);
    refuse(INT, "Text.toString", TOTAL + "$write(new Text(key.toString()), new $W(a));");
    refuse(INT, "Text.getLength", "if (key.getLength() == 0) return;" + SUM);
    refuse(INT, "writes null", TOTAL + "$write(key, null);");
    refuse(INT, "more than once", SUM + WRITE);
    refuse(INT, "write nothing", TOTAL);
    refuse(INT, "no value is left", "$p a = $it.next().get() + $it.next().get();" + LOOP + WRITE);
    refuse(Text.class, "more than once", "$each $write(key, v); }");
    refuse(Text.class, "a constant", "$write(key, new Text(\"\"));");
    refuse(MapWritable.class, "MapWritable", "$write(key, $it.next());");
    assertAllRefused();
  }

  @Test
  void codeThatNeverEndsIsGivenUpOn() throws Exception {
    refuse(INT, "too large", "for (;;) {}");
    refuse(INT, "recursive", "void spin() { spin(); } ||| spin();" + SUM);
    assertAllRefused();
  }

  @Test
  void theReasonGivesTheMethodAndLine() throws Exception {
    Source source = new Source(true, INT, "$p a = 1;" + LOOP + WRITE);
    expected.put(source, "");
    assertAllRefused();
    assertThat(source.verdict().reason)
        .isEqualTo(
            "it writes a sum that starts from 1 instead of from 0 (Job0$Combine.reduce, line 9)");
  }

  private void refuse(Numeric type, String reason, String code) {
    expected.put(new Source(true, type, code), reason);
    expected.put(new Source(false, type, code), reason);
  }

  private void refuse(Class<?> valueClass, String reason, String code) {
    expected.put(new Source(true, valueClass, code), reason);
    expected.put(new Source(false, valueClass, code), reason);
  }

  private void assertAllRefused() throws Exception {
    Source.compile(new ArrayList<>(expected.keySet()), folder);
    expected.forEach((source, reason) -> {
      Verdict verdict = source.verdict();
      assertThat(verdict.fold).as("%s", source).isNull();
      assertThat(verdict.reason).as("%s", source).contains(reason);
    });
  }
}
