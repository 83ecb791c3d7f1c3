package io.spillway.fold;

import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;

/**
 * Decides whether a combiner class is a {@link Fold} for every input.
 *
 * <p>{@link FoldSearch} proposes folds, and {@link Induction} proves or rejects each by running the
 * class's bytecode on symbols in an {@link Interpreter}. This runs in every task's fresh JVM, so
 * the package uses no lambdas, streams or regular expressions: they are slow the first time.
 */
public final class FoldProver {
  private FoldProver() {}

  /**
   * Never throws. The caller must check that the key class, comparator and serializers are Hadoop's
   * own, and that no comparator regroups the keys.
   */
  public static Verdict prove(
      Class<?> combiner, boolean newApi, Class<?> keyClass, Class<?> valueClass) {
    String library =
        newApi ? "org.apache.hadoop.mapreduce.lib.reduce." : "org.apache.hadoop.mapred.lib.";
    String name = combiner.getName();
    if (newApi && valueClass == IntWritable.class && name.equals(library + "IntSumReducer")) {
      return Verdict.proven(new Fold(Fold.Op.SUM, Fold.Type.INT, 0));
    }
    if (valueClass == LongWritable.class && name.equals(library + "LongSumReducer")) {
      return Verdict.proven(new Fold(Fold.Op.SUM, Fold.Type.LONG, 0));
    }
    try {
      return Verdict.proven(
          new FoldSearch(new Combiner(combiner, newApi, keyClass, valueClass)).find());
    } catch (NotProven e) {
      return Verdict.notProven(e.getMessage());
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      return Verdict.notProven("its class file cannot be read: " + e);
    }
  }
}
