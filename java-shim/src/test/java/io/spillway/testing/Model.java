package io.spillway.testing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;

/** The records of each partition in the order of emission, as the job's serializers write them. */
public final class Model {
  public final List<List<RawRecord>> partitions = new ArrayList<>();

  private final DataOutputBuffer buffer = new DataOutputBuffer();
  private long records;
  private long bytes;

  public Model(JobConf conf, Records source) throws Exception {
    for (int i = 0; i < conf.getNumReduceTasks(); i++) {
      partitions.add(new ArrayList<>());
    }
    Serializer<Object> keys = open(conf, conf.getMapOutputKeyClass());
    Serializer<Object> values = open(conf, conf.getMapOutputValueClass());
    source.emit(
        (key, value, partition) -> {
          records++;
          partitions.get(partition).add(new RawRecord(write(keys, key), write(values, value)));
        });
  }

  public long records() {
    return records;
  }

  public long bytes() {
    return bytes;
  }

  @SuppressWarnings("unchecked")
  private Serializer<Object> open(JobConf conf, Class<?> type) throws IOException {
    Serializer<Object> serializer =
        new SerializationFactory(conf).getSerializer((Class<Object>) type);
    serializer.open(buffer);
    return serializer;
  }

  private byte[] write(Serializer<Object> serializer, Object object) throws IOException {
    serializer.serialize(object);
    byte[] written = Arrays.copyOf(buffer.getData(), buffer.getLength());
    bytes += written.length;
    buffer.reset();
    return written;
  }
}
