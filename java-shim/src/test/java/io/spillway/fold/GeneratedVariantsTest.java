package io.spillway.fold;

import static io.spillway.testing.Samples.pick;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds combiners from random parts, many subtly wrong, and runs each one that is proven. */
class GeneratedVariantsTest {
  private static final int VARIANTS = Integer.getInteger("variants", 500);

  private final Random random = new Random(Long.getLong("seed", 1));

  @Test
  void everyProvenVariantComputesItsFold(@TempDir Path folder) throws Exception {
    List<Source> sources = new ArrayList<>();
    for (int i = 0; i < VARIANTS; i++) {
      sources.add(variant(pick(random, Numeric.values())));
    }
    Source.compile(sources, folder);
    List<Fold> proven = new ArrayList<>();
    for (Source source : sources) {
      Verdict verdict = source.verdict();
      assertThat(verdict.reason).as("%s", source).doesNotContain("cannot be read", "too large");
      if (verdict.fold != null) {
        RealRun.assertComputes(source, verdict.fold);
        proven.add(verdict.fold);
      }
    }
    assertThat(proven.size()).isBetween(VARIANTS / 5, VARIANTS * 4 / 5);
    assertThat(proven).extracting(fold -> fold.op).contains(Fold.Op.values());
    assertThat(proven).extracting(fold -> fold.type).contains(Fold.Type.values());
  }

  /** The parts read the accumulator as {@code $a}, and assign it with {@code $set(...)$}. */
  private Source variant(Numeric type) {
    String kept =
        mostly("$p", "int", "long", "float", "double", type.isFloating() ? "double" : "long");
    String members = "$W r = new $W(); boolean seen; ";
    String start = "int n = 0; boolean first = true; $W last = null; ";
    String read = "a";
    String assign = "a = (" + kept + ") (";
    switch (random.nextInt(6)) {
      case 0:
        members += kept + " a;";
        break;
      case 1:
        start += "$B a = ($p) 0;";
        assign = "a = ($p) (";
        break;
      case 2:
        start += "$W h = " + mostly("r", "new $W()", "$it.next()") + ";";
        read = "h.get()";
        assign = "put(h, ";
        members += "static void put($W to, long x) { to.set(($p) x); }";
        members += "static void put($W to, float x) { to.set(($p) x); }";
        members += "static void put($W to, double x) { to.set(($p) x); }";
        break;
      default:
        start += kept + " a = 0;";
    }
    String code = members + "|||" + start + seed(type) + loop() + output();
    code = code.replace("$set(", assign).replace(")$", ")").replace("$a", read);
    return new Source(random.nextBoolean(), type, code);
  }

  private String seed(Numeric type) {
    String extreme =
        type.isFloating()
            ? pick(random, "$B.NEGATIVE_INFINITY", "$B.POSITIVE_INFINITY", "-$B.MAX_VALUE", "-0.0")
            : pick(random, "Long.MIN_VALUE", "Long.MAX_VALUE", "Integer.MIN_VALUE");
    String start =
        pick(
            random,
            "0",
            "0",
            "0",
            "7",
            "$B.MIN_VALUE",
            "$B.MAX_VALUE",
            "$it.next().get()",
            extreme);
    return mostly("$set(" + start + ")$;", "", "if (!seen) $set(" + start + ")$;");
  }

  private String loop() {
    return "$each "
        + mostly(
            "",
            "if (first) $set(v.get())$; else",
            "if (!first)",
            "if (first)",
            "if (" + test() + ")")
        + "{"
        + update()
        + "}"
        + mostly(
            "",
            update(),
            "if (" + test() + ") break;",
            "v.set(7);",
            "if (first) break;",
            "$set($a + 0)$;")
        + "n++; first = false; last = v; }";
  }

  private String update() {
    String a = mostly("$a", "$a", "$a", "v.get()", "0", "(int) +$a", "-$a");
    String v = mostly("v.get()", "v.get()", "(float) v.get()", "(int) v.get()", "1");
    boolean swap = random.nextBoolean();
    String left = swap ? v : a;
    String right = swap ? a : v;
    switch (random.nextInt(7)) {
      case 0:
      case 1:
        return "$set(" + left + mostly(" + ", " - ", " * ") + right + ")$;";
      case 2:
        return "$set(" + pick(random, "Math.max(", "Math.min(") + left + ", " + right + "))$;";
      case 3:
        return "$set(" + test() + " ? " + left + " : " + right + ")$;";
      default:
        return "if (" + mostly("", "first || ", "!first && ") + test() + ") $set(" + v + ")$;";
    }
  }

  private String test() {
    String other = mostly("$a", "$a", "0", "7", "n", "v.get()");
    String relation = mostly(pick(random, " < ", " <= ", " > ", " >= "), " == ", " != ");
    return mostly(
        pick(random, "v.get()" + relation + other, other + relation + "v.get()"),
        "!(v.get()" + relation + other + ")",
        "$B.compare(v.get(), ($p) " + other + ")" + relation + "0",
        "v.compareTo(new $W(($p) " + other + "))" + relation + "0");
  }

  private String output() {
    String write =
        pick(
            random,
            "$write(key, new $W(($p) $a));",
            "r.set(($p) $a); $write(key, r);",
            mostly(
                "last.set(($p) $a); $write(key, last);", "$write(key, last);", "$write(key, r);"));
    return mostly("", "if (n < 3)", "if ($a != 7)", "if (!seen)", "$set(Math.max($a, 0))$;")
        + "{"
        + write
        + "}"
        + mostly("seen = true;", "$set(0)$;", "$set(1)$;", "if (!first)" + "{" + write + "}");
  }

  private String mostly(String usual, String... mutations) {
    return random.nextInt(7) == 0 ? pick(random, mutations) : usual;
  }
}
