package io.spillway.tools.diff;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableName;
import org.apache.hadoop.util.ReflectionUtils;

/** Shows serialized keys and values to a person. */
final class Writables {
  private static final int MOST_BYTES_SHOWN = 64 * 1024;

  private Writables() {}

  /** The Writable's own text where it has one, otherwise its bytes in hexadecimal. */
  static String text(String className, byte[] bytes, int length, Configuration conf) {
    byte[] head = Arrays.copyOf(bytes, Math.min(length, MOST_BYTES_SHOWN));
    String hex = new BytesWritable(head).toString();
    try {
      Class<? extends Writable> type =
          WritableName.getClass(className, conf).asSubclass(Writable.class);
      if (type.getMethod("toString").getDeclaringClass() == Object.class) {
        return hex;
      }
      Writable object = ReflectionUtils.newInstance(type, conf);
      DataInputBuffer in = new DataInputBuffer();
      in.reset(bytes, length);
      object.readFields(in);
      return object.toString();
    } catch (IOException | NoSuchMethodException | RuntimeException | LinkageError e) {
      return hex;
    }
  }
}
