package io.spillway.fold;

import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A job's combiner class: reads its bytecode, and finds methods and fields as the JVM does. */
final class Combiner {
  static final String NEW_BASE = "org/apache/hadoop/mapreduce/Reducer";
  static final String TAKES_CONTEXT = "(L" + NEW_BASE + "$Context;)V";
  static final String TAKES_JOB = "(Lorg/apache/hadoop/mapred/JobConf;)V";
  private static final String OLD_BASE = "org/apache/hadoop/mapred/MapReduceBase";

  /** The combiner class or one of its superclasses. */
  static final class Level {
    final Class<?> type;
    final ClassNode node;

    /** Both by name and descriptor. */
    private final Map<String, MethodNode> methods = new HashMap<>();

    private final Set<String> fields = new HashSet<>();

    Level(Class<?> type, ClassNode node, Work work) throws NotProven {
      this.type = type;
      this.node = node;
      work.chargeName(node.name);
      for (MethodNode method : node.methods) {
        String member = method.name + method.desc;
        work.chargeName(member);
        methods.put(member, method);
      }
      for (FieldNode field : node.fields) {
        String member = field.name + ":" + field.desc;
        work.chargeName(member);
        fields.add(member);
      }
    }

    @SuppressWarnings("ReferenceEquality") // The JVM tells loaders apart by identity.
    private boolean sharesPackageWith(Level other) {
      return type.getClassLoader() == other.type.getClassLoader()
          && packageName().equals(other.packageName());
    }

    private String packageName() {
      return node.name.substring(0, node.name.lastIndexOf('/') + 1);
    }
  }

  /** A method with its class. */
  static final class Code {
    /** Stands for the empty methods of Hadoop's base classes. */
    static final Code EMPTY = new Code(null, null);

    final Level owner;
    final MethodNode method;

    Code(Level owner, MethodNode method) {
      this.owner = owner;
      this.method = method;
    }

    @Override
    public String toString() {
      return shortName(owner.node.name) + "." + method.name;
    }
  }

  final Class<?> type;
  final boolean newApi;
  final Class<?> keyClass;
  final Class<?> valueClass;
  final Work work = new Work();

  /** From the combiner up to, but without, {@link #base}. */
  private final List<Level> levels = new ArrayList<>();

  /** The superclass whose methods are known without reading them. */
  private final String base;

  Combiner(Class<?> type, boolean newApi, Class<?> keyClass, Class<?> valueClass)
      throws IOException, ClassNotFoundException, NotProven {
    this.type = type;
    this.newApi = newApi;
    this.keyClass = keyClass;
    this.valueClass = valueClass;
    String api = newApi ? NEW_BASE : "org/apache/hadoop/mapred/Reducer";
    if (Modifier.isAbstract(type.getModifiers()) || !isSubtype(type, api)) {
      throw NotProven.noFold("it is not a concrete " + api.replace('/', '.'));
    }
    // Hadoop initialises the class when it looks the name up, whether or not it then combines.
    // So static initialisers have had their effects, and need no proof.
    Class<?> level = Class.forName(type.getName(), true, type.getClassLoader());
    while (level != Object.class
        && !internalName(level).equals(NEW_BASE)
        && !internalName(level).equals(OLD_BASE)) {
      levels.add(new Level(level, read(level, internalName(level), ClassReader.SKIP_FRAMES), work));
      level = level.getSuperclass();
    }
    base = internalName(level);
  }

  ClassNode read(Class<?> neighbour, String internalName, int options)
      throws IOException, NotProven {
    try (InputStream in = neighbour.getResourceAsStream("/" + internalName + ".class")) {
      if (in == null) {
        throw new FileNotFoundException(internalName + ".class");
      }
      ByteArrayOutputStream file = new ByteArrayOutputStream();
      byte[] piece = new byte[4096];
      for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
        work.chargeBytes(count);
        file.write(piece, 0, count);
      }
      ClassNode node = new ClassNode();
      new ClassReader(file.toByteArray()).accept(node, options);
      return node;
    }
  }

  /** Goes by name, so that checking a cast loads no class. */
  boolean isSubtype(Class<?> subtype, String internalName) throws NotProven {
    work.chargeName(internalName);
    String name = internalName.replace('/', '.');
    Set<Class<?>> seen = new HashSet<>();
    Deque<Class<?>> pending = new ArrayDeque<>();
    pending.add(subtype);
    while (!pending.isEmpty()) {
      Class<?> next = pending.remove();
      if (next.getName().equals(name)) {
        return true;
      }
      if (seen.add(next)) {
        Class<?>[] interfaces = next.getInterfaces();
        work.charge(1 + interfaces.length);
        Collections.addAll(pending, interfaces);
        if (next.getSuperclass() != null) {
          pending.add(next.getSuperclass());
        }
      }
    }
    return false;
  }

  private static String internalName(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  static String shortName(String internalName) {
    return internalName.substring(internalName.lastIndexOf('/') + 1);
  }

  /** Null if there is none without arguments. */
  Code constructor() {
    return constructor(0, "()V");
  }

  private Code constructor(int level, String descriptor) {
    return level == levels.size() ? Code.EMPTY : declared(level, "<init>", descriptor);
  }

  /** What a virtual call on the combiner runs; null if that is not among the code read. */
  Code override(String name, String descriptor) throws NotProven {
    chargeLookup(name + descriptor);
    return inherited(0, name, descriptor, Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC);
  }

  /** What a static call, or a call on the combiner, runs; null if not among the code read. */
  Code target(MethodInsnNode call, Code caller) throws NotProven {
    chargeLookup(call.name + call.desc);
    int owner = levelOf(call.owner);
    if (call.getOpcode() == Opcodes.INVOKEINTERFACE) {
      return null;
    }
    if (call.name.equals("<init>")) {
      return constructor(owner, call.desc);
    }
    if (call.getOpcode() == Opcodes.INVOKESPECIAL) {
      int from = Math.min(owner, levels.indexOf(caller.owner) + 1);
      return call.itf ? null : inherited(from, call.name, call.desc, 0);
    }
    Code named = inherited(owner, call.name, call.desc, 0);
    if (call.getOpcode() == Opcodes.INVOKESTATIC) {
      return named == Code.EMPTY ? null : named;
    }
    Code override = override(call.name, call.desc);
    if (named == null || named == Code.EMPTY) {
      return override;
    }
    if (Modifier.isPrivate(named.method.access)) {
      return named;
    }
    // A method of another package does not override one that is private to its own.
    boolean overridable =
        (named.method.access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0
            || named.owner.sharesPackageWith(override.owner);
    return overridable ? override : null;
  }

  /** The class that declares a field; null if it is not among those read. */
  Level ownerOf(FieldInsnNode use) throws NotProven {
    String member = use.name + ":" + use.desc;
    chargeLookup(member);
    for (Level level : levels.subList(levelOf(use.owner), levels.size())) {
      if (level.fields.contains(member)) {
        return level;
      }
    }
    return null;
  }

  private void chargeLookup(String member) throws NotProven {
    work.chargeName(member);
    work.charge(levels.size());
  }

  private int levelOf(String internalName) {
    int level = 0;
    while (level < levels.size() && !levels.get(level).node.name.equals(internalName)) {
      level++;
    }
    return level;
  }

  private Code inherited(int from, String name, String descriptor, int excludedAccess) {
    for (int level = from; level < levels.size(); level++) {
      Code code = declared(level, name, descriptor);
      if (code != null && (code.method.access & excludedAccess) == 0) {
        return code;
      }
    }
    return isEmptyInBase(name + descriptor) ? Code.EMPTY : null;
  }

  private boolean isEmptyInBase(String method) {
    if (base.equals(NEW_BASE)) {
      return method.equals("setup" + TAKES_CONTEXT) || method.equals("cleanup" + TAKES_CONTEXT);
    }
    return base.equals(OLD_BASE)
        && (method.equals("configure" + TAKES_JOB) || method.equals("close()V"));
  }

  private Code declared(int level, String name, String descriptor) {
    MethodNode method = levels.get(level).methods.get(name + descriptor);
    return method == null ? null : new Code(levels.get(level), method);
  }
}
