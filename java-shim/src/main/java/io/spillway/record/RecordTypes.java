package io.spillway.record;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;

/** The classes of the map output's keys and values, and how each is serialized. */
public final class RecordTypes {
  private static final String SERIALIZATIONS = CommonConfigurationKeysPublic.IO_SERIALIZATIONS_KEY;

  public final JobConf job;
  public final Class<?> keyClass;
  public final Class<?> valueClass;

  /** Null for a plain Writable. */
  private final Serialization<Object> keySerialization;

  private final Serialization<Object> valueSerialization;

  public RecordTypes(JobConf job) throws IOException {
    this.job = job;
    keyClass = job.getMapOutputKeyClass();
    valueClass = job.getMapOutputValueClass();
    keySerialization = find(keyClass);
    valueSerialization = find(valueClass);
  }

  /** Whether the key or value class is serialized by nothing but its own {@code write}. */
  public boolean isPlainWritable(Class<?> type) {
    return serialization(type) == null;
  }

  /** A serializer for the key or value class; null for a plain Writable, which needs none. */
  @SuppressWarnings("unchecked")
  public Serializer<Object> openSerializer(Class<?> type, OutputStream out) throws IOException {
    if (isPlainWritable(type)) {
      return null;
    }
    Serializer<Object> serializer = serialization(type).getSerializer((Class<Object>) type);
    serializer.open(out);
    return serializer;
  }

  private Serialization<Object> serialization(Class<?> type) {
    return type == keyClass ? keySerialization : valueSerialization;
  }

  @SuppressWarnings("unchecked")
  private Serialization<Object> find(Class<?> type) throws IOException {
    // The first that accepts a class wins, and the factory would load Avro's classes to say so.
    String[] names = job.getTrimmedStrings(SERIALIZATIONS);
    if (Writable.class.isAssignableFrom(type)
        && names.length > 0
        && names[0].equals(WritableSerialization.class.getName())) {
      return null;
    }
    Serialization<Object> found =
        new SerializationFactory(job).getSerialization((Class<Object>) type);
    if (found == null) {
      throw new IOException("Nothing in " + SERIALIZATIONS + " can serialize " + type.getName());
    }
    return found.getClass().equals(WritableSerialization.class) ? null : found;
  }
}
