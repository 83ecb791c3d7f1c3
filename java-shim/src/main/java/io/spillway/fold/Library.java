package io.spillway.fold;

import java.util.Iterator;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;
import org.objectweb.asm.tree.MethodInsnNode;

/** What the few methods of Java and Hadoop that a fold may call do. Any other ends the proof. */
final class Library {
  static final Ref VALUES = new Ref(Iterable.class, null);

  /** There is one per key: a second loop over the values finds none left. */
  static final Ref ITERATOR = new Ref(Iterator.class, null);

  static final Ref CONTEXT = new Ref(Reducer.Context.class, null);
  static final Ref COLLECTOR = new Ref(OutputCollector.class, null);
  static final Ref REPORTER = new Ref(Reporter.class, null);
  static final Ref STRING = new Ref(String.class, null);

  /** What Kotlin's compiler calls on its own. */
  private static final String KOTLIN = "kotlin/jvm/internal/Intrinsics";

  private final Combiner combiner;

  Library(Combiner combiner) {
    this.combiner = combiner;
  }

  static NotProven unknown(MethodInsnNode call) {
    return NotProven.effect("calls " + Combiner.shortName(call.owner) + "." + call.name);
  }

  Object callStatic(MethodInsnNode call, Object[] arguments, Step step)
      throws NotProven, ClassNotFoundException {
    if (isNullCheck(call)) {
      if (((Ref) arguments[0]).isNull()) {
        throw NotProven.effect("can throw an exception");
      }
      return call.desc.endsWith(")V") ? null : arguments[0];
    }
    if (call.owner.equals(KOTLIN) && call.name.equals("compare")) {
      return compareTo(Long.class, (Num) arguments[0], (Num) arguments[1], step);
    }
    Class<?> holder = Holders.named(call.owner);
    if (holder != null && Holders.isNullWritable(holder) && call.name.equals("get")) {
      return Holders.create(holder);
    }
    boolean box = holder != null && holder.getSuperclass() == Number.class;
    boolean math = call.owner.equals("java/lang/Math") || call.owner.equals("java/lang/StrictMath");
    if (box && call.name.equals("valueOf") && arguments[0] instanceof Num) {
      return new Ref(holder, (Num) arguments[0]);
    }
    if ((box || math) && arguments.length == 2 && arguments[0] instanceof Num) {
      Num a = (Num) arguments[0];
      Num b = (Num) arguments[1];
      switch (call.name) {
        case "max":
        case "min":
          return step.choose(call.name.equals("max"), a, b);
        case "sum":
          return step.add(a, b);
        case "compare":
          return compareTo(holder, a, b, step);
        default:
          break;
      }
    }
    throw unknown(call);
  }

  /** Whether the call does nothing unless its first argument is null. */
  private static boolean isNullCheck(MethodInsnNode call) {
    switch (call.owner + "." + call.name) {
      case KOTLIN + ".checkNotNull":
      case KOTLIN + ".checkNotNullParameter":
      case KOTLIN + ".checkNotNullExpressionValue":
      case KOTLIN + ".checkParameterIsNotNull":
      case KOTLIN + ".checkExpressionValueIsNotNull":
      case "java/util/Objects.requireNonNull":
        return true;
      default:
        return false;
    }
  }

  /** The receiver is the first argument. Returns null for a void method. */
  Object call(MethodInsnNode call, Object[] arguments, State state) throws NotProven {
    Ref receiver = (Ref) arguments[0];
    if (receiver.isNull()) {
      throw NotProven.noFold("it calls " + call.name + " on null");
    }
    if (receiver == VALUES && call.name.equals("iterator")) {
      return ITERATOR;
    }
    if ((receiver == CONTEXT && call.name.equals("write"))
        || (receiver == COLLECTOR && call.name.equals("collect"))) {
      write((Ref) arguments[1], (Ref) arguments[2], state);
      return null;
    }
    if ((receiver == CONTEXT || receiver == REPORTER) && call.name.equals("progress")) {
      return null;
    }
    if (!Holders.isHolder(receiver.type) || arguments.length > 2) {
      throw unknown(call);
    }
    return arguments.length == 1
        ? callHolder(call, receiver, state.step)
        : callHolder(call, receiver, arguments[1], state);
  }

  private static Num callHolder(MethodInsnNode call, Ref holder, Step step) throws NotProven {
    switch (call.name) {
      case "<init>":
        return null;
      case "get":
        if (holder.content.type == Num.BYTES) {
          throw unknown(call);
        }
        return holder.content;
      case "intValue":
      case "longValue":
      case "floatValue":
      case "doubleValue":
        return step.convert(holder.content, call.desc.charAt(2));
      default:
        throw unknown(call);
    }
  }

  private static Num callHolder(MethodInsnNode call, Ref holder, Object argument, State state)
      throws NotProven {
    char type = holder.content.type;
    Num twin =
        argument instanceof Ref && ((Ref) argument).type == holder.type
            ? ((Ref) argument).content
            : null;
    if (call.name.equals("compareTo") && twin != null && isNumber(holder.type)) {
      return compareTo(holder.type, holder.content, twin, state.step);
    }
    if (!call.name.equals("set") && !call.name.equals("<init>")) {
      throw unknown(call);
    }
    if (holder == state.key) {
      throw NotProven.noFold("it changes the key, and a fold leaves the key alone");
    }
    if (twin != null) {
      holder.content = twin;
    } else if (argument instanceof Num && ((Num) argument).type == type) {
      holder.content = (Num) argument;
    } else if (argument == STRING && holder.type.getSimpleName().equals("Text")) {
      holder.content = Num.other(type, "a constant");
    } else {
      throw unknown(call);
    }
    return null;
  }

  private static boolean isNumber(Class<?> holder) {
    return Holders.foldType(holder) != Fold.Type.OPAQUE;
  }

  private static Num compareTo(Class<?> holder, Num a, Num b, Step step) throws NotProven {
    step.requireKnownOrder(a, b);
    double x = a.number.doubleValue();
    double y = b.number.doubleValue();
    // Hadoop's releases differ in how these two order NaN and the zeros, so ask this one.
    if (holder == DoubleWritable.class) {
      return Num.constant('I', new DoubleWritable(x).compareTo(new DoubleWritable(y)));
    }
    if (holder == FloatWritable.class) {
      return Num.constant(
          'I', new FloatWritable((float) x).compareTo(new FloatWritable((float) y)));
    }
    return Num.constant(
        'I',
        Num.isFloating(a.type)
            ? Double.compare(x, y)
            : Long.compare(a.number.longValue(), b.number.longValue()));
  }

  private void write(Ref key, Ref value, State state) throws NotProven {
    if (state.key == null) {
      throw NotProven.noFold("it writes outside reduce, and a fold writes one record per key");
    }
    if (state.written) {
      throw NotProven.noFold("it can write more than once for a key, and a fold writes once");
    }
    requireClass(key, combiner.keyClass, "key");
    requireClass(value, combiner.valueClass, "value");
    if (key.content.role != Num.Role.KEY && !Holders.isNullWritable(key.type)) {
      throw NotProven.noFold("it writes another key, and a fold writes the key that it was given");
    }
    if (!state.step.isResult(value.content) && !Holders.isNullWritable(value.type)) {
      String message = "it writes " + value.content;
      throw value.content.role == Num.Role.STALE
          ? NotProven.noFold(message + "; start afresh in each call of reduce")
          : NotProven.otherResult(message);
    }
    if (state.more != State.More.NO && !state.step.keepsFirst()) {
      throw NotProven.otherResult("it can write before it has read all of a key's values");
    }
    state.written = true;
  }

  private static void requireClass(Ref written, Class<?> expected, String part) throws NotProven {
    if (written.isNull() || written.type != expected) {
      String found = written == Ref.NULL ? "null" : written.type.getName();
      throw NotProven.noFold(
          "it writes " + found + ", but the map output " + part + " is " + expected.getName());
    }
  }
}
