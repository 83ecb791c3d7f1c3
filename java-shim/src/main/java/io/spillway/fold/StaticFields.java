package io.spillway.fold;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The static fields that a fold may read: final primitives, and Writables that only {@code reduce}
 * can see. Setting any other could be a message to the mapper.
 */
final class StaticFields {
  private final Combiner combiner;
  private final Set<Field> confined = new HashSet<>();

  StaticFields(Combiner combiner) {
    this.combiner = combiner;
  }

  /** The field's value as a new combiner finds it; null if a fold may not use it. */
  Object read(Combiner.Level owner, FieldInsnNode use, MethodNode reader)
      throws NotProven, IOException, ReflectiveOperationException {
    // Reflection searches the fields one by one.
    combiner.work.charge(owner.node.fields.size());
    Field field = owner.type.getDeclaredField(use.name);
    field.setAccessible(true);
    Object value = field.get(null);
    boolean isFinal = Modifier.isFinal(field.getModifiers());
    if (isFinal && value != null && Holders.isNullWritable(value.getClass())) {
      return Holders.create(value.getClass());
    }
    if (field.getType().isPrimitive()) {
      if (!isFinal || value instanceof Character) {
        return null;
      }
      Number number = value instanceof Boolean ? ((Boolean) value ? 1 : 0) : (Number) value;
      return Num.constant(Num.typeOf(use.desc.charAt(0)), number);
    }
    if (value == null
        || Holders.foldType(value.getClass()) == null
        || !Modifier.isPrivate(field.getModifiers())
        || !(confined.contains(field) || isConfined(owner, use.name, reader))) {
      return null;
    }
    confined.add(field);
    Class<?> type = value.getClass();
    return new Ref(type, new Num(Num.Role.STALE, Holders.contentType(type), null));
  }

  private boolean isConfined(Combiner.Level owner, String name, MethodNode reader)
      throws NotProven, IOException {
    for (ClassNode type : nest(owner)) {
      boolean own = type.name.equals(owner.node.name);
      for (MethodNode method : type.methods) {
        boolean isReduce = own && method.name.equals("reduce") && method.desc.equals(reader.desc);
        for (AbstractInsnNode node : method.instructions) {
          if (node instanceof FieldInsnNode
              && ((FieldInsnNode) node).owner.equals(owner.node.name)
              && ((FieldInsnNode) node).name.equals(name)
              && !isReduce
              && !(own && method.name.equals("<clinit>") && storesNewObject(node))) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static boolean storesNewObject(AbstractInsnNode node) {
    return node.getOpcode() == Opcodes.PUTSTATIC
        && node.getPrevious() instanceof MethodInsnNode
        && ((MethodInsnNode) node.getPrevious()).name.equals("<init>");
  }

  /** Every class that can name a private field. Without debug data, only jumps leave labels. */
  private List<ClassNode> nest(Combiner.Level owner) throws NotProven, IOException {
    int options = ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES;
    String hostName = owner.node.nestHostClass;
    ClassNode host =
        combiner.read(owner.type, hostName == null ? owner.node.name : hostName, options);
    List<ClassNode> nest = new ArrayList<>();
    nest.add(host);
    if (host.nestMembers != null) {
      for (String member : host.nestMembers) {
        nest.add(combiner.read(owner.type, member, options));
      }
    }
    return nest;
  }
}
