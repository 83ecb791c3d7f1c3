package io.spillway.fold;

import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;

/** Decides whether a combiner class is a {@link Fold} for every input. */
public final class FoldProver {
  private FoldProver() {}

  /**
   * Never throws, and runs none of the combiner's code. The caller must check that the key class,
   * comparator and serializers are Hadoop's own, and that no comparator regroups the keys.
   */
  public static Verdict prove(
      Class<?> combiner, boolean newApi, Class<?> keyClass, Class<?> valueClass) {
    String library =
        newApi ? "org.apache.hadoop.mapreduce.lib.reduce." : "org.apache.hadoop.mapred.lib.";
    String name = combiner.getName();
    if (valueClass == IntWritable.class && name.equals(library + "IntSumReducer")) {
      return Verdict.proven(new Fold(Fold.Op.SUM, Fold.Type.INT, 0));
    }
    if (valueClass == LongWritable.class && name.equals(library + "LongSumReducer")) {
      return Verdict.proven(new Fold(Fold.Op.SUM, Fold.Type.LONG, 0));
    }
    return Verdict.notProven("it is not one of Hadoop's own sum reducers");
  }
}
