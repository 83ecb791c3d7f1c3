package io.spillway.fold;

import io.spillway.fold.Fold.Op;
import io.spillway.fold.NotProven.Kind;
import io.spillway.fold.Num.Role;
import java.util.ArrayList;
import java.util.List;

/**
 * One case of folding one more value, and what arithmetic means in that case. Immutable.
 *
 * <p>A sum or keep-one has a single case, followed by {@link Role} alone. A minimum or maximum has
 * one for each way that the accumulator and the value can be ordered, and uses two numbers in that
 * order to stand in for them. That covers every input, because the two may only be moved, widened
 * and compared with each other, and so nothing but their order can matter.
 */
final class Step {
  private static final double NAN = Double.NaN;
  private static final Number[][] INTEGER_ORDERS = {{1L, 2L}, {2L, 1L}, {1L, 1L}};
  private static final Number[][] FLOATING_ORDERS = {
    {1.0, 2.0}, {2.0, 1.0}, {1.0, 1.0}, {0.0, -0.0}, {-0.0, 0.0}, {1.0, NAN}, {NAN, 1.0}, {NAN, NAN}
  };

  private final Op op;
  private final char valueType;
  private final Number start;

  /** Whether the accumulator is known to equal {@link #start}. */
  private final boolean atStart;

  private final Number acc;

  /** Null until the key's first value is taken. */
  private final Number value;

  /** The position before a key's first value. {@code start} is a Long or a Double. */
  Step(Op op, char valueType, Number start) {
    this(op, valueType, start, true, start, null);
  }

  private Step(Op op, char valueType, Number start, boolean atStart, Number acc, Number value) {
    this.op = op;
    this.valueType = valueType;
    this.start = start;
    this.atStart = atStart;
    this.acc = acc;
    this.value = value;
  }

  boolean keepsFirst() {
    return op == Op.FIRST;
  }

  private boolean isOrdering() {
    return op != Op.SUM && op != Op.FIRST;
  }

  /** Whether the fold of the values so far is known to equal the start. */
  boolean endsAtStart() {
    return value == null || (isOrdering() && atStart && result().equals(start));
  }

  /** Every case for the next value. */
  List<Step> successors() {
    List<Step> steps = new ArrayList<>();
    if (!isOrdering()) {
      steps.add(new Step(op, valueType, start, endsAtStart(), start, start));
    } else if (endsAtStart()) {
      for (Number next : valuesAroundStart()) {
        steps.add(new Step(op, valueType, start, true, start, next));
      }
    } else {
      boolean takesNan = op == Op.MIN || op == Op.MAX;
      for (Number[] pair : Num.isFloating(valueType) ? FLOATING_ORDERS : INTEGER_ORDERS) {
        if (takesNan || !Double.isNaN(pair[0].doubleValue())) {
          steps.add(new Step(op, valueType, start, false, pair[0], pair[1]));
        }
      }
    }
    return steps;
  }

  /** One value for each order that a value can have against the start. */
  private Number[] valuesAroundStart() {
    if (Num.isFloating(valueType)) {
      double at = start.doubleValue();
      double below = valueType == 'F' ? Math.nextDown((float) at) : Math.nextDown(at);
      double above = valueType == 'F' ? Math.nextUp((float) at) : Math.nextUp(at);
      return new Number[] {below, above, at, at == 0 ? -at : at, NAN};
    }
    long at = start.longValue();
    long greatest = valueType == 'I' ? Integer.MAX_VALUE : Long.MAX_VALUE;
    return new Number[] {at == ~greatest ? at : at - 1, at == greatest ? at : at + 1, at};
  }

  private Number result() {
    double a = acc.doubleValue();
    double v = value.doubleValue();
    switch (op) {
      case IF_LESS:
        return v < a ? value : acc;
      case IF_LESS_OR_EQUAL:
        return v <= a ? value : acc;
      case IF_GREATER:
        return v > a ? value : acc;
      case IF_GREATER_OR_EQUAL:
        return v >= a ? value : acc;
      default:
        return extreme(op == Op.MAX, acc, value);
    }
  }

  private static Number extreme(boolean max, Number a, Number b) {
    if (a instanceof Long) {
      return (a.longValue() > b.longValue()) == max ? a : b;
    }
    double x = a.doubleValue();
    double y = b.doubleValue();
    return max ? Math.max(x, y) : Math.min(x, y);
  }

  Num value() {
    return new Num(Role.VALUE, valueType, value);
  }

  /** Whether {@code n} is the fold of the values so far. */
  boolean isResult(Num n) {
    if (value == null) {
      return false;
    }
    if (op == Op.FIRST) {
      return n.role == (atStart ? Role.VALUE : Role.ACC);
    }
    if (op == Op.SUM) {
      // A first value is no floating-point sum: 0.0 + -0.0 is 0.0.
      return n.role == Role.SUM || (atStart && n.role == Role.VALUE && !Num.isFloating(valueType));
    }
    boolean comparable = n.isFromValues() || (n.role == Role.CONSTANT && endsAtStart());
    return comparable && n.number.equals(result());
  }

  /** What {@code n} is in the step {@code next}, or between keys if that is null. */
  Num carry(Num n, Step next) {
    if (next == null) {
      return n.role == Role.CONSTANT ? n : new Num(Role.STALE, n.type, null);
    }
    if (!n.isFromValues()) {
      return n;
    }
    if (isResult(n)) {
      return new Num(Role.ACC, n.type, next.acc);
    }
    return Num.other(
        n.type,
        op == Op.SUM && atStart
            ? "a result that starts from the first value instead of from 0.0"
            : "a result that is not made from each value once");
  }

  /** An int sum may be kept in a long: only its low half can ever reach the output. */
  Num add(Num a, Num b) {
    Num rest = a.role == Role.VALUE ? b : b.role == Role.VALUE ? a : null;
    if (op != Op.SUM || rest == null) {
      return calculate(a.type, a, b);
    }
    if (a.type == 'D' && valueType == 'F') {
      return Num.other(a.type, "a float sum kept in a double, which rounds differently");
    }
    if (rest.role == Role.ACC || (atStart && isStart(rest))) {
      return new Num(Role.SUM, a.type, start);
    }
    return atStart && rest.role == Role.CONSTANT
        ? Num.other(a.type, "a sum that starts from " + rest.number + " instead of from 0")
        : calculate(a.type, a, b);
  }

  /** Any arithmetic that is no part of a fold. Constants are not followed, so that loops close. */
  static Num calculate(char type, Num a, Num b) {
    return Num.derived(
        type,
        a.role == Role.CONSTANT && b.role == Role.CONSTANT
            ? "a count, or another number that is not made from the values"
            : "the result of arithmetic other than adding each value once",
        a,
        b);
  }

  Num convert(Num n, char type) {
    if (n.type == type) {
      return n;
    }
    if (n.role == Role.CONSTANT) {
      return Num.constant(type, n.number);
    }
    boolean holdsEveryValue =
        type == valueType || (valueType == 'I' && type == 'J') || (valueType == 'F' && type == 'D');
    return n.isFromValues() && holdsEveryValue
        ? new Num(n.role, type, n.number)
        : Num.derived(type, "a number that went through a cast to another kind of number", n, n);
  }

  /** {@code Math.max} or {@code Math.min}. */
  Num choose(boolean max, Num a, Num b) throws NotProven {
    requireKnownOrder(a, b);
    return extreme(max, a.number, b.number).equals(a.number) ? a : b;
  }

  /** Passes if comparing the two {@link Num#number}s gives the answer for this whole case. */
  void requireKnownOrder(Num a, Num b) throws NotProven {
    if (a.role == Role.CONSTANT && b.role == Role.CONSTANT) {
      return;
    }
    if (isOrdering() && hasKnownOrder(a) && hasKnownOrder(b)) {
      return;
    }
    for (Num n : new Num[] {a, b}) {
      if (n.role == Role.KEY || n.role == Role.STALE || n.role == Role.SUM) {
        throw NotProven.noFold("it tests " + n + ", and a fold has no cap or special case");
      }
    }
    if (!a.isFromValues() && !b.isFromValues()) {
      throw NotProven.otherResult("it tests " + (a.role == Role.CONSTANT ? b : a));
    }
    throw new NotProven(
        Kind.COMPARISON,
        "it compares values, but is not a plain minimum or maximum of a number"
            + (Num.isFloating(valueType) ? " for every input, NaN and -0.0 included" : "")
            + "; Math.min and Math.max on a primitive are, a filter is not",
        a.role == Role.CONSTANT ? a.number : b.role == Role.CONSTANT ? b.number : null);
  }

  private boolean hasKnownOrder(Num n) {
    if (n.role != Role.CONSTANT) {
      return n.isFromValues();
    }
    boolean beyondEveryValue = valueType == 'I' && n.number.longValue() != n.number.intValue();
    return beyondEveryValue || (atStart && isStart(n));
  }

  private boolean isStart(Num n) {
    return n.role == Role.CONSTANT && n.number.equals(start);
  }
}
