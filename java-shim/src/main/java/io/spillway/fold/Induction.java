package io.spillway.fold;

import io.spillway.fold.State.More;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobConfigurable;

/**
 * Proves that a combiner is one given fold, for any number of keys and values.
 *
 * <p>It plays Hadoop's part, and follows both answers of {@code hasNext} and every {@link Step} for
 * each value. At each new value or key, a state forgets all but its constants and where the result
 * so far is kept. So there are few states, and when none is new, every path has been seen.
 */
final class Induction {
  private static final Ref JOB = new Ref(JobConf.class, null);
  private static final String NEW_REDUCE =
      "(Ljava/lang/Object;Ljava/lang/Iterable;L" + Combiner.NEW_BASE + "$Context;)V";
  private static final String OLD_REDUCE =
      "(Ljava/lang/Object;Ljava/util/Iterator;Lorg/apache/hadoop/mapred/OutputCollector;"
          + "Lorg/apache/hadoop/mapred/Reporter;)V";

  private final Combiner combiner;
  private final Interpreter interpreter;
  private final Step first;
  private final Deque<State> pending = new ArrayDeque<>();
  private final Set<List<Object>> seen = new HashSet<>();

  Induction(Combiner combiner, Interpreter interpreter, Step first) {
    this.combiner = combiner;
    this.interpreter = interpreter;
    this.first = first;
  }

  void prove() throws NotProven, IOException, ReflectiveOperationException {
    betweenKeys(setUp());
    while (!pending.isEmpty()) {
      State state = pending.pop();
      Interpreter.Stop stop = interpreter.run(state);
      if (stop == Interpreter.Stop.HAS_NEXT) {
        hasNext(state);
      } else if (stop == Interpreter.Stop.NEXT) {
        next(state);
      } else if (state.written) {
        betweenKeys(state.carriedTo(null));
      } else {
        throw NotProven.noFold("it can write nothing for a key, and a fold writes once for each");
      }
    }
  }

  private State setUp() throws NotProven, IOException, ReflectiveOperationException {
    if (combiner.override("finalize", "()V") != null) {
      throw NotProven.effect("has a finalizer");
    }
    if (combiner.newApi && combiner.override("run", Combiner.TAKES_CONTEXT) != null) {
      throw NotProven.noFold("it overrides run, and a fold does its work in reduce");
    }
    Combiner.Code constructor = combiner.constructor();
    if (constructor == null) {
      throw NotProven.noFold("it has no constructor without arguments; is it a static class?");
    }
    State state = new State(first);
    interpreter.enter(state, constructor, interpreter.self);
    interpreter.run(state);
    if (Configurable.class.isAssignableFrom(combiner.type)) {
      call(state, "setConf", "(Lorg/apache/hadoop/conf/Configuration;)V", interpreter.self, JOB);
    }
    if (JobConfigurable.class.isAssignableFrom(combiner.type)) {
      call(state, "configure", Combiner.TAKES_JOB, interpreter.self, JOB);
    }
    if (combiner.newApi) {
      call(state, "setup", Combiner.TAKES_CONTEXT, interpreter.self, Library.CONTEXT);
    }
    return state;
  }

  /** From here Hadoop either ends the run or goes on to another key. */
  private void betweenKeys(State state)
      throws NotProven, IOException, ReflectiveOperationException {
    state.step = first;
    if (!isNew(state)) {
      return;
    }
    Ref self = interpreter.self;
    if (combiner.newApi) {
      call(state.fork(), "cleanup", Combiner.TAKES_CONTEXT, self, Library.CONTEXT);
    } else {
      call(state.fork(), "close", "()V", self);
    }
    char keyType = Holders.contentType(combiner.keyClass);
    state.key = new Ref(combiner.keyClass, new Num(Num.Role.KEY, keyType, null));
    state.value = Holders.create(combiner.valueClass);
    state.more = More.YES;
    if (combiner.newApi) {
      enter(state, "reduce", NEW_REDUCE, self, state.key, Library.VALUES, Library.CONTEXT);
    } else {
      Object[] arguments = {self, state.key, Library.ITERATOR, Library.COLLECTOR, Library.REPORTER};
      enter(state, "reduce", OLD_REDUCE, arguments);
    }
    pending.push(state);
  }

  /** Longer keys go first: they show what a combiner does, which makes the better message. */
  private void hasNext(State state) throws NotProven {
    if (state.more == More.UNDECIDED) {
      combiner.work.charge(state.signature().size());
      State ended = state.fork();
      ended.more = More.NO;
      hasNext(ended);
      state.more = More.YES;
    }
    state.top().push(Num.constant('I', state.more == More.YES ? 1 : 0));
    pending.push(state);
  }

  private void next(State state) throws NotProven {
    if (state.more != More.YES) {
      throw NotProven.noFold("it can call next when no value is left").at(state.top().place());
    }
    if (!isNew(state)) {
      return;
    }
    for (Step step : state.step.successors()) {
      State taken = state.carriedTo(step);
      taken.value.content = step.value();
      taken.more = More.UNDECIDED;
      taken.top().push(taken.value);
      pending.push(taken);
    }
  }

  private boolean isNew(State state) throws NotProven {
    List<Object> signature = state.signature();
    combiner.work.charge(signature.size());
    return seen.add(signature);
  }

  private void call(State state, String name, String descriptor, Object... arguments)
      throws NotProven, IOException, ReflectiveOperationException {
    enter(state, name, descriptor, arguments);
    interpreter.run(state);
  }

  private void enter(State state, String name, String descriptor, Object... arguments)
      throws NotProven {
    Combiner.Code code = combiner.override(name, descriptor);
    if (code == null) {
      throw NotProven.noFold("it does not override " + name + "; check that with @Override");
    }
    interpreter.enter(state, code, arguments);
  }
}
