package io.spillway.bridge;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a spec, which is an object whose fields mirror a Rust type's, as JSON for serde to read.
 * Enums go by name, and a null field is left out. Loading a JSON library would take longer than a
 * small task does.
 */
public final class Spec {
  private Spec() {}

  /** The result may hold the job's secret key, so it must never be logged. */
  public static String toJson(Object spec) {
    StringBuilder json = new StringBuilder();
    try {
      write(spec, json);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return json.toString();
  }

  private static void write(Object value, StringBuilder json) throws IllegalAccessException {
    if (value instanceof Number || value instanceof Boolean) {
      json.append(value);
    } else if (value instanceof Enum) {
      json.append('"').append(((Enum<?>) value).name()).append('"');
    } else if (value instanceof byte[]) {
      List<Integer> unsigned = new ArrayList<>();
      for (byte element : (byte[]) value) {
        unsigned.add(element & 0xff);
      }
      write(unsigned, json);
    } else if (value instanceof List) {
      String separator = "";
      json.append('[');
      for (Object element : (List<?>) value) {
        write(element, json.append(separator));
        separator = ",";
      }
      json.append(']');
    } else {
      writeFields(value, json);
    }
  }

  private static void writeFields(Object spec, StringBuilder json) throws IllegalAccessException {
    String separator = "";
    json.append('{');
    for (Field field : spec.getClass().getDeclaredFields()) {
      field.setAccessible(true);
      Object value = Modifier.isStatic(field.getModifiers()) ? null : field.get(spec);
      if (value != null) {
        write(value, json.append(separator).append('"').append(field.getName()).append("\":"));
        separator = ",";
      }
    }
    json.append('}');
  }
}
