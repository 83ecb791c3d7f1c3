package io.spillway.fold;

import java.io.IOException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Runs a combiner's bytecode on a {@link State}. An instruction that could throw, have an effect
 * outside the combiner or branch on something unknown ends the proof.
 */
final class Interpreter implements Opcodes {
  /** Why {@link #run} stopped. After a call on the iterator, the caller pushes its answer. */
  enum Stop {
    RETURNED,
    HAS_NEXT,
    NEXT
  }

  private static final int MAX_CALL_DEPTH = 16;

  /** The order of the typed forms of each arithmetic opcode. */
  private static final String TYPES = "IJFD";

  /** The results of the opcodes from I2L to D2F. */
  private static final String CONVERSIONS = "JFDIFDIJDIJF";

  final Ref self;
  private final Combiner combiner;
  private final Library library;
  private final StaticFields statics;
  private final Work work;

  Interpreter(Combiner combiner) {
    this.combiner = combiner;
    self = new Ref(combiner.type, null);
    library = new Library(combiner);
    statics = new StaticFields(combiner);
    work = combiner.work;
  }

  /** Starts a call, which {@link #run} carries out. */
  void enter(State state, Combiner.Code code, Object... arguments) throws NotProven {
    if (code == Combiner.Code.EMPTY) {
      return;
    }
    if (code.method.instructions.size() == 0 || state.frames.size() == MAX_CALL_DEPTH) {
      throw NotProven.noFold("it calls " + code + ", which is native or recursive");
    }
    if (!code.method.tryCatchBlocks.isEmpty()) {
      throw NotProven.noFold("it has a try or synchronized block in " + code + "; remove that");
    }
    work.charge(code.method.maxLocals);
    state.frames.add(new Frame(code, arguments));
  }

  Stop run(State state) throws NotProven, IOException, ReflectiveOperationException {
    while (!state.frames.isEmpty()) {
      Frame frame = state.top();
      try {
        work.charge(1);
        AbstractInsnNode node = frame.advance();
        if (node instanceof MethodInsnNode) {
          Stop stop = call((MethodInsnNode) node, frame, state);
          if (stop != null) {
            return stop;
          }
        } else if (node.getOpcode() >= 0) {
          execute(node, frame, state);
        }
      } catch (NotProven e) {
        throw e.at(frame.place());
      }
    }
    return Stop.RETURNED;
  }

  private void execute(AbstractInsnNode node, Frame frame, State state)
      throws NotProven, IOException, ReflectiveOperationException {
    int op = node.getOpcode();
    if (op <= LDC) {
      pushConstant(node, frame);
    } else if (op >= ILOAD && op <= ALOAD) {
      frame.push(frame.locals[((VarInsnNode) node).var]);
    } else if (op >= ISTORE && op <= ASTORE) {
      frame.locals[((VarInsnNode) node).var] = frame.pop();
    } else if (op == POP || op == POP2) {
      frame.drop(op - POP + 1);
    } else if (op >= DUP && op <= DUP2_X2) {
      frame.duplicate((op - DUP) / 3 + 1, (op - DUP) % 3);
    } else if (op >= IADD && op <= DCMPG) {
      calculate(node, frame, state.step);
    } else if ((op >= IFEQ && op <= IF_ICMPLE) || op == GOTO || op == IFNULL || op == IFNONNULL) {
      if (jumps(op, frame, state.step)) {
        frame.at = ((JumpInsnNode) node).label;
      }
    } else if (op >= IRETURN && op <= RETURN) {
      state.frames.remove(state.frames.size() - 1);
      if (op != RETURN) {
        state.top().push(frame.pop());
      }
    } else if (node instanceof FieldInsnNode) {
      access((FieldInsnNode) node, frame, state);
    } else if (op == NEW) {
      frame.push(create(((TypeInsnNode) node).desc));
    } else if (op == CHECKCAST) {
      frame.push(cast(frame.popRef(), ((TypeInsnNode) node).desc));
    } else if (op == INVOKEDYNAMIC) {
      throw NotProven.effect("uses a lambda or builds a string");
    } else if (op == ATHROW) {
      throw NotProven.effect("can throw an exception");
    } else {
      throw NotProven.effect("uses an array, a switch, instanceof or == on objects");
    }
  }

  private static void pushConstant(AbstractInsnNode node, Frame frame) throws NotProven {
    int op = node.getOpcode();
    if (op == ACONST_NULL) {
      frame.push(Ref.NULL);
    } else if (op >= ICONST_M1 && op <= ICONST_5) {
      frame.push(Num.constant('I', op - ICONST_0));
    } else if (op == LCONST_0 || op == LCONST_1) {
      frame.push(Num.constant('J', op - LCONST_0));
    } else if (op >= FCONST_0 && op <= FCONST_2) {
      frame.push(Num.constant('F', op - FCONST_0));
    } else if (op == DCONST_0 || op == DCONST_1) {
      frame.push(Num.constant('D', op - DCONST_0));
    } else if (op == BIPUSH || op == SIPUSH) {
      frame.push(Num.constant('I', ((IntInsnNode) node).operand));
    } else if (op == LDC) {
      Object constant = ((LdcInsnNode) node).cst;
      if (constant instanceof Number) {
        frame.push(Num.constant(Holders.contentType(constant.getClass()), (Number) constant));
      } else if (constant instanceof String) {
        frame.push(Library.STRING);
      } else {
        throw NotProven.effect("uses a class literal, as in making a logger that is not static");
      }
    }
  }

  private static void calculate(AbstractInsnNode node, Frame frame, Step step) throws NotProven {
    int op = node.getOpcode();
    if (op == IINC) {
      int slot = ((IincInsnNode) node).var;
      frame.locals[slot] = Step.calculate('I', (Num) frame.locals[slot], Num.constant('I', 1));
      return;
    }
    Num b = frame.popNum();
    if (op >= I2L && op <= D2F) {
      frame.push(step.convert(b, CONVERSIONS.charAt(op - I2L)));
    } else if ((op >= INEG && op <= DNEG) || (op >= I2B && op <= I2S)) {
      frame.push(Step.calculate(b.type, b, b));
    } else if (op == IDIV || op == LDIV || op == IREM || op == LREM) {
      throw NotProven.effect("divides");
    } else if (op <= DADD) {
      frame.push(step.add(frame.popNum(), b));
    } else if (op >= LCMP) {
      int ifNan = op == FCMPG || op == DCMPG ? 1 : -1;
      frame.push(Num.constant('I', compare(frame.popNum(), b, ifNan, step)));
    } else {
      Num a = frame.popNum();
      frame.push(Step.calculate(a.type, a, b));
    }
  }

  private static int compare(Num a, Num b, int ifNan, Step step) throws NotProven {
    step.requireKnownOrder(a, b);
    if (!Num.isFloating(a.type)) {
      return Long.compare(a.number.longValue(), b.number.longValue());
    }
    double x = a.number.doubleValue();
    double y = b.number.doubleValue();
    return x < y ? -1 : x > y ? 1 : x == y ? 0 : ifNan;
  }

  private static boolean jumps(int op, Frame frame, Step step) throws NotProven {
    if (op == GOTO) {
      return true;
    }
    if (op == IFNULL || op == IFNONNULL) {
      return frame.popRef().isNull() == (op == IFNULL);
    }
    Num b = op >= IF_ICMPEQ ? frame.popNum() : Num.constant('I', 0);
    int order = compare(frame.popNum(), b, 0, step);
    boolean[] byCondition = {order == 0, order != 0, order < 0, order >= 0, order > 0, order <= 0};
    return byCondition[(op - IFEQ) % byCondition.length];
  }

  private static Ref create(String internalName) throws NotProven, ClassNotFoundException {
    Class<?> type = Holders.named(internalName);
    if (type == null) {
      throw NotProven.effect("creates an instance of " + Combiner.shortName(internalName));
    }
    return Holders.create(type);
  }

  private Ref cast(Ref object, String internalName) throws NotProven {
    if (!object.isNull() && !combiner.isSubtype(object.type, internalName)) {
      throw NotProven.noFold(
          "it casts " + object.type.getName() + " to " + internalName.replace('/', '.'));
    }
    return object;
  }

  private void access(FieldInsnNode use, Frame frame, State state)
      throws NotProven, IOException, ReflectiveOperationException {
    int op = use.getOpcode();
    String name = Combiner.shortName(use.owner) + "." + use.name;
    if (op == PUTSTATIC) {
      throw NotProven.effect("sets the static field " + name);
    }
    Object stored = op == PUTFIELD ? frame.pop() : null;
    Combiner.Level owner = combiner.ownerOf(use);
    if (owner == null || (op != GETSTATIC && frame.pop() != self)) {
      throw NotProven.effect("uses " + name);
    }
    String slot = owner.node.name + "." + use.name + ":" + use.desc;
    if (op == PUTFIELD) {
      state.fields.put(slot, stored);
      return;
    }
    Object value = state.fields.get(slot);
    if (value == null && op == GETFIELD) {
      char type = Num.typeOf(use.desc.charAt(0));
      value = TYPES.indexOf(type) < 0 ? Ref.NULL : Num.constant(type, 0);
    } else if (value == null) {
      value = statics.read(owner, use, frame.code.method);
      if (value == null) {
        throw NotProven.noFold(
            "it uses the static field "
                + name
                + ", and a fold's static fields are constants or private Writables that only"
                + " reduce uses");
      }
      state.fields.put(slot, value);
    }
    frame.push(value);
  }

  /** Null unless the call is one for {@link #run}'s caller to answer. */
  private Stop call(MethodInsnNode call, Frame frame, State state)
      throws NotProven, ClassNotFoundException {
    work.chargeName(call.owner + call.name + call.desc);
    boolean isStatic = call.getOpcode() == INVOKESTATIC;
    Object[] arguments = new Object[Type.getArgumentCount(call.desc) + (isStatic ? 0 : 1)];
    for (int i = arguments.length - 1; i >= 0; i--) {
      arguments[i] = frame.pop();
    }
    if (!isStatic && arguments[0] == Library.ITERATOR && state.key != null) {
      if (call.name.equals("hasNext")) {
        return Stop.HAS_NEXT;
      }
      if (call.name.equals("next")) {
        return Stop.NEXT;
      }
    }
    Combiner.Code code =
        isStatic || arguments[0] == self ? combiner.target(call, frame.code) : null;
    if (code != null) {
      enter(state, code, arguments);
      return null;
    }
    Object result =
        isStatic
            ? library.callStatic(call, arguments, state.step)
            : library.call(call, arguments, state);
    if (result != null) {
      frame.push(result);
    }
    return null;
  }
}
