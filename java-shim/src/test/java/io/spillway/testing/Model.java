package io.spillway.testing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;

/** The records of each partition in the order of emission, as the job's serializers write them. */
public final class Model {
  public final List<List<RawRecord>> partitions = new ArrayList<>();

  public Model(JobConf conf, Records source) throws Exception {
    for (int i = 0; i < conf.getNumReduceTasks(); i++) {
      partitions.add(new ArrayList<>());
    }
    serialize(conf, source, (record, partition) -> partitions.get(partition).add(record));
  }

  public long records() {
    return partitions.stream().mapToLong(List::size).sum();
  }

  public long bytes() {
    return partitions.stream()
        .flatMap(List::stream)
        .mapToLong(record -> record.key.length + record.value.length)
        .sum();
  }

  static void serialize(JobConf conf, Records source, ObjIntConsumer<RawRecord> visitor)
      throws Exception {
    DataOutputBuffer buffer = new DataOutputBuffer();
    Serializer<Object> keys = open(conf, conf.getMapOutputKeyClass(), buffer);
    Serializer<Object> values = open(conf, conf.getMapOutputValueClass(), buffer);
    source.emit((key, value, partition) -> {
      buffer.reset();
      keys.serialize(key);
      int keyEnd = buffer.getLength();
      values.serialize(value);
      visitor.accept(
          new RawRecord(
              Arrays.copyOf(buffer.getData(), keyEnd),
              Arrays.copyOfRange(buffer.getData(), keyEnd, buffer.getLength())),
          partition);
    });
  }

  @SuppressWarnings("unchecked")
  private static Serializer<Object> open(JobConf conf, Class<?> type, DataOutputBuffer buffer)
      throws IOException {
    Serializer<Object> serializer =
        new SerializationFactory(conf).getSerializer((Class<Object>) type);
    serializer.open(buffer);
    return serializer;
  }
}
