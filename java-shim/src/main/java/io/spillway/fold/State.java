package io.spillway.fold;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A combiner at one point of one path through its code. */
final class State {
  /** What {@code hasNext} would answer. */
  enum More {
    YES,
    NO,
    UNDECIDED
  }

  final List<Frame> frames = new ArrayList<>();

  /** The combiner's own fields, static ones included; no other object has any. */
  final Map<String, Object> fields = new TreeMap<>();

  /** Null outside {@code reduce}, like {@link #value}. */
  Ref key;

  /** Hadoop reads every value into the same object. */
  Ref value;

  Step step;
  More more = More.NO;
  boolean written;

  State(Step step) {
    this.step = step;
  }

  Frame top() {
    return frames.get(frames.size() - 1);
  }

  /** An independent copy. */
  State fork() {
    return new Copier(false, step).copy();
  }

  /** A copy as it is in the step {@code next}, or after the key has ended if that is null. */
  State carriedTo(Step next) {
    return new Copier(true, next).copy();
  }

  /** Equal for two states that behave alike from the next value or key on. */
  List<Object> signature() {
    List<Object> parts = new ArrayList<>();
    List<Object> slots = new ArrayList<>();
    parts.add(written);
    parts.add(step.endsAtStart());
    for (Frame frame : frames) {
      parts.add(frame.at);
      for (Object local : frame.locals) {
        slots.add(local);
      }
      slots.addAll(frame.stack);
    }
    parts.addAll(fields.keySet());
    slots.addAll(fields.values());
    slots.add(key);
    slots.add(value);
    IdentityHashMap<Object, Integer> aliases = new IdentityHashMap<>();
    for (Object slot : slots) {
      Object part = slot;
      if (isHolder(slot)) {
        aliases.putIfAbsent(slot, aliases.size());
        parts.add(aliases.get(slot));
        parts.add(((Ref) slot).type);
        part = ((Ref) slot).content;
      }
      if (part instanceof Num) {
        Num n = (Num) part;
        parts.add(n.type);
        part =
            n.role == Num.Role.CONSTANT ? n.number : n.isFromValues() ? step.isResult(n) : n.role;
      }
      parts.add(part);
    }
    return parts;
  }

  private static boolean isHolder(Object slot) {
    return slot instanceof Ref && ((Ref) slot).content != null;
  }

  private final class Copier {
    private final IdentityHashMap<Object, Ref> copies = new IdentityHashMap<>();
    private final boolean carrying;
    private final Step next;

    Copier(boolean carrying, Step next) {
      this.carrying = carrying;
      this.next = next;
    }

    State copy() {
      State copy = new State(next);
      if (next == null) {
        copies.put(key, Ref.STALE);
        copies.put(value, Ref.STALE);
      } else {
        copy.key = (Ref) copy(key);
        copy.value = (Ref) copy(value);
        copy.more = more;
        copy.written = written;
      }
      for (Map.Entry<String, Object> field : fields.entrySet()) {
        copy.fields.put(field.getKey(), copy(field.getValue()));
      }
      for (Frame frame : frames) {
        Frame twin = new Frame(frame.code);
        twin.at = frame.at;
        for (int i = 0; i < frame.locals.length; i++) {
          twin.locals[i] = copy(frame.locals[i]);
        }
        for (Object slot : frame.stack) {
          twin.stack.add(copy(slot));
        }
        copy.frames.add(twin);
      }
      return copy;
    }

    private Object copy(Object slot) {
      if (slot instanceof Num) {
        return carrying ? step.carry((Num) slot, next) : slot;
      }
      if (!isHolder(slot)) {
        return slot;
      }
      Ref twin = copies.get(slot);
      if (twin == null) {
        twin = new Ref(((Ref) slot).type, (Num) copy(((Ref) slot).content));
        copies.put(slot, twin);
      }
      return twin;
    }
  }
}
