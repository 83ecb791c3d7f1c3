package io.spillway.fold;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.Writable;

/** The classes that do nothing but hold one thing: Hadoop's plain Writables, and Java's boxes. */
final class Holders {
  private static final String WRITABLES = "org.apache.hadoop.io.";
  private static final Map<String, Character> CONTENT_TYPES = new HashMap<>();
  private static final Map<String, Fold.Type> FOLD_TYPES = new HashMap<>();

  static {
    writable("IntWritable", 'I', Fold.Type.INT);
    writable("LongWritable", 'J', Fold.Type.LONG);
    writable("VIntWritable", 'I', Fold.Type.VINT);
    writable("VLongWritable", 'J', Fold.Type.VLONG);
    writable("FloatWritable", 'F', Fold.Type.FLOAT);
    writable("DoubleWritable", 'D', Fold.Type.DOUBLE);
    writable("BooleanWritable", 'I', Fold.Type.OPAQUE);
    writable("ByteWritable", 'I', Fold.Type.OPAQUE);
    writable("ShortWritable", 'I', Fold.Type.OPAQUE);
    writable("Text", Num.BYTES, Fold.Type.OPAQUE);
    writable("BytesWritable", Num.BYTES, Fold.Type.OPAQUE);
    writable("MD5Hash", Num.BYTES, Fold.Type.OPAQUE);
    writable("NullWritable", Num.BYTES, Fold.Type.OPAQUE);
    CONTENT_TYPES.put("java.lang.Integer", 'I');
    CONTENT_TYPES.put("java.lang.Long", 'J');
    CONTENT_TYPES.put("java.lang.Float", 'F');
    CONTENT_TYPES.put("java.lang.Double", 'D');
  }

  private Holders() {}

  private static void writable(String name, char contentType, Fold.Type foldType) {
    CONTENT_TYPES.put(WRITABLES + name, contentType);
    FOLD_TYPES.put(WRITABLES + name, foldType);
  }

  /** Null if the class is no holder. */
  static Class<?> named(String internalName) throws ClassNotFoundException {
    String name = internalName.replace('/', '.');
    return CONTENT_TYPES.containsKey(name)
        ? Class.forName(name, false, Writable.class.getClassLoader())
        : null;
  }

  static boolean isHolder(Class<?> type) {
    return CONTENT_TYPES.containsKey(type.getName());
  }

  static boolean isNullWritable(Class<?> type) {
    return type.getName().equals(WRITABLES + "NullWritable");
  }

  static char contentType(Class<?> type) {
    return CONTENT_TYPES.getOrDefault(type.getName(), Num.BYTES);
  }

  /** Null if no fold can take values of this class. */
  static Fold.Type foldType(Class<?> type) {
    return FOLD_TYPES.get(type.getName());
  }

  /** As the class's constructor without arguments leaves it. */
  static Ref create(Class<?> type) {
    char content = contentType(type);
    return new Ref(
        type, content == Num.BYTES ? Num.other(content, "a constant") : Num.constant(content, 0));
  }
}
