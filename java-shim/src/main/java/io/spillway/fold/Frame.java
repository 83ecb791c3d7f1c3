package io.spillway.fold;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LineNumberNode;

/** One method call in progress. Slots hold a {@link Num} or a {@link Ref}. */
final class Frame {
  final Combiner.Code code;
  final Object[] locals;

  /** A long or double is followed by a null slot, so that the JVM's DUP family applies as it is. */
  final List<Object> stack = new ArrayList<>();

  /** The instruction being run; null before the first. */
  AbstractInsnNode at;

  Frame(Combiner.Code code) {
    this.code = code;
    locals = new Object[code.method.maxLocals];
  }

  Frame(Combiner.Code code, Object[] arguments) {
    this(code);
    int slot = 0;
    for (Object argument : arguments) {
      locals[slot] = argument;
      slot += isWide(argument) ? 2 : 1;
    }
  }

  private static boolean isWide(Object value) {
    return value instanceof Num && ((Num) value).isWide();
  }

  AbstractInsnNode advance() {
    at = at == null ? code.method.instructions.getFirst() : at.getNext();
    return at;
  }

  void push(Object value) {
    stack.add(value);
    if (isWide(value)) {
      stack.add(null);
    }
  }

  Object pop() {
    Object top = stack.remove(stack.size() - 1);
    return top != null ? top : stack.remove(stack.size() - 1);
  }

  Num popNum() {
    return (Num) pop();
  }

  Ref popRef() {
    return (Ref) pop();
  }

  /** Inserts a copy of the top {@code count} slots, {@code depth} slots below them. */
  void duplicate(int count, int depth) {
    int size = stack.size();
    stack.addAll(size - count - depth, new ArrayList<>(stack.subList(size - count, size)));
  }

  void drop(int count) {
    stack.subList(stack.size() - count, stack.size()).clear();
  }

  /** Such as "WordCount$Sum.reduce, line 12". */
  String place() {
    for (AbstractInsnNode node = at; node != null; node = node.getPrevious()) {
      if (node instanceof LineNumberNode) {
        return code + ", line " + ((LineNumberNode) node).line;
      }
    }
    return code.toString();
  }
}
