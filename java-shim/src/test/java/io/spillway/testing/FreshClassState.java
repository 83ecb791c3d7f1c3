package io.spillway.testing;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps a test class from depending on the classes that happened to run before it in its JVM. */
public final class FreshClassState implements BeforeAllCallback {
  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    // A cached file system keeps the settings of its first user.
    FileSystem.closeAll();
    // Parsing -libjars leaves its class loader on the thread.
    Thread.currentThread().setContextClassLoader(context.getRequiredTestClass().getClassLoader());
  }
}
