package io.spillway.fold;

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
   * Never throws. The verdict is about what the class does with one group of values, under a key of
   * any class. How the groups are formed, and how keys and values are serialized, is for the caller
   * to consider.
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
    } catch (Throwable e) {
      // Errors too: a class file can overflow the parser's stack, and a loader can throw anything.
      return Verdict.notProven("its class file cannot be read: " + describe(e));
    }
  }

  /** A throwable of the job's own can fail even at this. */
  private static String describe(Throwable thrown) {
    try {
      return thrown.toString();
    } catch (Throwable e) {
      return thrown.getClass().getName();
    }
  }
}
