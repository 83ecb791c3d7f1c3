package io.spillway.fold;

import io.spillway.fold.Fold.Op;
import io.spillway.fold.NotProven.Kind;
import java.io.IOException;

/** Tries each fold that a combiner could be. A wrong guess costs only time. */
final class FoldSearch {
  private static final Op[] INTEGER_ORDERINGS = {Op.MAX, Op.MIN};
  private static final Op[] FLOATING_ORDERINGS = {
    Op.MAX, Op.MIN, Op.IF_GREATER, Op.IF_LESS, Op.IF_GREATER_OR_EQUAL, Op.IF_LESS_OR_EQUAL
  };

  private final Combiner combiner;
  private final Interpreter interpreter;
  private final Fold.Type type;
  private final char valueType;

  /** The first guess's failure is the one to report. */
  private NotProven failure;

  FoldSearch(Combiner combiner) {
    this.combiner = combiner;
    interpreter = new Interpreter(combiner);
    type = Holders.foldType(combiner.valueClass);
    valueType = Holders.contentType(combiner.valueClass);
  }

  Fold find() throws NotProven, IOException, ReflectiveOperationException {
    if (type == null) {
      throw NotProven.noFold(
          "its values are "
              + combiner.valueClass.getName()
              + ", and folds take only Hadoop's own plain Writables");
    }
    if (type != Fold.Type.OPAQUE) {
      if (holds(Op.SUM, Num.constant(valueType, 0).number)) {
        return new Fold(Op.SUM, type, 0);
      }
      if (failure.kind == Kind.COMPARISON) {
        return findOrdering();
      }
    }
    if (holds(Op.FIRST, 0L)) {
      return new Fold(Op.FIRST, Fold.Type.OPAQUE, 0);
    }
    throw failure;
  }

  private Fold findOrdering() throws NotProven, IOException, ReflectiveOperationException {
    boolean floating = Num.isFloating(valueType);
    for (Op op : floating ? FLOATING_ORDERINGS : INTEGER_ORDERINGS) {
      Number start = isValue(failure.constant) ? failure.constant : neutral(op);
      if (holds(op, start)) {
        long bits = floating ? Double.doubleToLongBits(start.doubleValue()) : start.longValue();
        return new Fold(op, type, bits);
      }
    }
    throw failure;
  }

  private boolean isValue(Number n) {
    return n != null
        && !Double.isNaN(n.doubleValue())
        && Num.constant(valueType, n).number.equals(n);
  }

  /** The start that gives the same result as starting from the first value, where one does. */
  private Number neutral(Op op) {
    boolean max = op == Op.MAX || op == Op.IF_GREATER || op == Op.IF_GREATER_OR_EQUAL;
    return Num.constant(valueType, max ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY)
        .number;
  }

  private boolean holds(Op op, Number start)
      throws NotProven, IOException, ReflectiveOperationException {
    try {
      new Induction(combiner, interpreter, new Step(op, valueType, start)).prove();
      return true;
    } catch (NotProven e) {
      if (e.kind == Kind.NO_FOLD) {
        throw e;
      }
      failure = failure == null ? e : failure;
      return false;
    }
  }
}
