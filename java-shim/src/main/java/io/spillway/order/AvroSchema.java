package io.spillway.order;

import io.spillway.order.Field.Case;
import io.spillway.order.Field.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns the schema by which an Avro comparator compares into a first guess at its order. Avro is
 * the job's, in any version or none, so it is reached by reflection.
 */
final class AvroSchema {
  private static final String SCHEMA = "org.apache.avro.Schema";

  /** A union's branch is a zigzag varint, which up to here is one byte, and so a tag. */
  private static final int MOST_BRANCHES = 64;

  /** Later fields seldom decide, and a schema that repeats its records can hold millions. */
  private static final int MOST_FIELDS = 64;

  private enum Direction {
    ASCENDING,
    DESCENDING,
    IGNORE
  }

  private final KeyOrder order = new KeyOrder();

  private AvroSchema() {}

  /** The fields up to the first that no {@link Field} describes, such as an array. */
  static KeyOrder order(Object comparator) throws ReflectiveOperationException {
    AvroSchema reader = new AvroSchema();
    reader.add(schemaOf(comparator), Direction.ASCENDING, 0);
    if (reader.order.terms.isEmpty()) {
      throw new UnsupportedOperationException("the schema starts with no plain field");
    }
    return reader.order;
  }

  private static Object schemaOf(Object comparator) throws ReflectiveOperationException {
    for (Class<?> type = comparator.getClass(); type != null; type = type.getSuperclass()) {
      for (java.lang.reflect.Field field : type.getDeclaredFields()) {
        if (field.getType().getName().equals(SCHEMA)) {
          field.setAccessible(true);
          return field.get(comparator);
        }
      }
    }
    throw new NoSuchFieldException(SCHEMA);
  }

  /** Returns whether all of the schema was described, so that more may follow. */
  private boolean add(Object schema, Direction direction, int depth)
      throws ReflectiveOperationException {
    if (depth + order.fields.size() >= MOST_FIELDS) {
      return false;
    }
    if (type(schema).equals("RECORD")) {
      for (Object member : (List<?>) ask(schema, "getFields")) {
        Direction own = Direction.valueOf(((Enum<?>) call(member, "order")).name());
        if (!add(call(member, "schema"), within(direction, own), depth + 1)) {
          return false;
        }
      }
      return true;
    }
    Field field = type(schema).equals("UNION") ? union(schema) : plain(schema);
    if (field == null) {
      order.fields.add(Field.of(Kind.REST));
    } else if (direction == Direction.IGNORE) {
      order.fields.add(field);
    } else {
      order.addCompared(field, direction == Direction.DESCENDING);
    }
    return field != null;
  }

  private static Direction within(Direction outer, Direction inner) {
    if (outer == Direction.IGNORE || inner == Direction.IGNORE) {
      return Direction.IGNORE;
    }
    return outer == inner ? Direction.ASCENDING : Direction.DESCENDING;
  }

  /** Null unless every branch is plain. */
  private static Field union(Object schema) throws ReflectiveOperationException {
    List<Case> cases = new ArrayList<>();
    for (Object branch : (List<?>) ask(schema, "getTypes")) {
      Field body = plain(branch);
      if (body == null || cases.size() == MOST_BRANCHES) {
        return null;
      }
      cases.add(new Case(2 * cases.size(), cases.size(), body));
    }
    return Field.choice(cases);
  }

  /** Null for a schema that has parts. */
  private static Field plain(Object schema) throws ReflectiveOperationException {
    switch (type(schema)) {
      case "NULL":
        return Field.constant(0);
      case "BOOLEAN":
        return Field.of(Kind.BYTE);
      case "INT":
      case "LONG":
      case "ENUM":
        return Field.of(Kind.ZIGZAG);
      case "FLOAT":
        return Field.of(Kind.LITTLE_FLOAT);
      case "DOUBLE":
        return Field.of(Kind.LITTLE_DOUBLE);
      case "STRING":
      case "BYTES":
        return Field.of(Kind.ZIGZAG_TEXT);
      case "FIXED":
        int size = (Integer) ask(schema, "getFixedSize");
        return size <= Character.MAX_VALUE ? Field.fixed(size) : null;
      default:
        return null;
    }
  }

  private static String type(Object schema) throws ReflectiveOperationException {
    return ((Enum<?>) ask(schema, "getType")).name();
  }

  /** Schemas are of private classes, whose methods can only be called as the public class's. */
  private static Object ask(Object schema, String method) throws ReflectiveOperationException {
    Class<?> type = Class.forName(SCHEMA, false, schema.getClass().getClassLoader());
    return type.getMethod(method).invoke(schema);
  }

  private static Object call(Object member, String method) throws ReflectiveOperationException {
    return member.getClass().getMethod(method).invoke(member);
  }
}
