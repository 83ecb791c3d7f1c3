package io.spillway.order;

import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.slf4j.LoggerFactory;

/**
 * What is known of an order before any key has been seen. A hint with terms is the first guess; one
 * without lists fields that the keys are likely to hold. The comparator checks what comes of
 * either.
 */
public final class OrderHint {
  public final KeyOrder order;

  /** What the order is guessed from, for people. */
  public final String source;

  private OrderHint(KeyOrder order, String source) {
    this.order = order;
    this.source = source;
  }

  /** Never fails: without a hint the order is learnt from the keys alone. */
  public static OrderHint of(Class<?> keyClass, RawComparator<?> comparator) {
    try {
      if (comparator instanceof KeyFieldBasedComparator) {
        KeyOrder order = KeyFieldOptions.order((KeyFieldBasedComparator<?, ?>) comparator);
        return new OrderHint(order, "the key field options");
      }
      if (keyClass.getName().startsWith("org.apache.avro.")) {
        return new OrderHint(AvroSchema.order(comparator), "the Avro schema");
      }
      if (keyClass.getName().startsWith("org.apache.pig.") && PigTuples.areIn(keyClass)) {
        return new OrderHint(PigTuples.fields(), "the keys' bytes, read as Pig's tuples");
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(OrderHint.class)
          .debug("Spillway has no hint of the key order: {}", e.getClass().getName());
    }
    return new OrderHint(new KeyOrder(), "the keys' bytes");
  }
}
