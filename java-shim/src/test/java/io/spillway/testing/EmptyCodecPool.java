package io.spillway.testing;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.hadoop.io.compress.CodecPool;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Starts each test with an empty pool, as a task's JVM starts. A pooled Snappy or LZ4 compressor
 * keeps the buffer size of the job that made it, and under a larger one it loses data.
 */
public final class EmptyCodecPool implements BeforeEachCallback {
  @Override
  public void beforeEach(ExtensionContext context) throws ReflectiveOperationException {
    for (String name : new String[] {"compressorPool", "decompressorPool"}) {
      Field pool = CodecPool.class.getDeclaredField(name);
      pool.setAccessible(true);
      ((Map<?, ?>) pool.get(null)).clear();
    }
  }
}
