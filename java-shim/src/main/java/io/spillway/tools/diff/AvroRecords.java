package io.spillway.tools.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.verify.RecordHash;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;

/**
 * An Avro file's records as JSON, in which the first field counts as the key. Avro is reached by
 * reflection, because it must be the copy that wrote the file: Hadoop's, or one among the job's
 * jars. With its codecs it is also several times the size of this jar.
 */
final class AvroRecords extends Records {
  private static final String AVRO = "org.apache.avro.";
  private static final String NEXT_FIELD = ", \"";

  private final InputStream in;
  private final Iterator<?> data;
  private final Object model;
  private final Method toJson;
  private final RecordHash hasher = new RecordHash();
  private final long schemaHash;
  private String json;

  static boolean isAvailable(Configuration conf) {
    return conf.getClassByNameOrNull(AVRO + "file.DataFileStream") != null;
  }

  AvroRecords(InputStream in, Configuration conf) throws IOException {
    this.in = in;
    try {
      Object reader =
          conf.getClassByName(AVRO + "generic.GenericDatumReader").getConstructor().newInstance();
      Class<?> stream = conf.getClassByName(AVRO + "file.DataFileStream");
      data =
          (Iterator<?>)
              stream
                  .getConstructor(InputStream.class, conf.getClassByName(AVRO + "io.DatumReader"))
                  .newInstance(in, reader);
      schemaHash = hash(0, stream.getMethod("getSchema").invoke(data).toString());
      model = reader.getClass().getMethod("getData").invoke(reader);
      toJson = model.getClass().getMethod("toString", Object.class);
    } catch (ReflectiveOperationException e) {
      in.close();
      throw new IOException(e);
    }
  }

  @Override
  boolean read() throws IOException {
    try {
      if (!data.hasNext()) {
        return false;
      }
      json = (String) toJson.invoke(model, data.next());
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new IOException(e);
    }
    int keyEnd = json.indexOf(NEXT_FIELD);
    hash = hash(schemaHash, json);
    keyHash = keyEnd < 0 ? hash : hash(0, json.substring(0, keyEnd));
    return true;
  }

  private long hash(long earlier, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return hasher.of(earlier, bytes, 0, bytes.length);
  }

  @Override
  String text() {
    return json;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
