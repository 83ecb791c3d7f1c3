package io.spillway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a test during which -Xcheck:jni complained of our library. The JVM prints such warnings
 * past System.out, so this reads the copy that -XX:+LogVMOutput keeps in -XX:LogFile.
 */
public final class JniWarnings implements AfterEachCallback {
  private static final String LOG_OPTION = "-XX:LogFile=";

  /** A warning is followed by the stack, whose top frame is the native method at fault. */
  private static final Pattern WARNING =
      Pattern.compile(
          "WARNING.*\\n\\s+at io\\.spillway\\..*|Warning: Calling other JNI functions.*");

  private int checked;

  static void assertNoneIn(String jvmOutput) {
    Matcher warning = WARNING.matcher(jvmOutput);
    if (warning.find()) {
      throw new AssertionError("-Xcheck:jni: " + warning.group());
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (option.startsWith(LOG_OPTION)) {
        String log =
            FileUtils.readFileToString(new File(option.substring(LOG_OPTION.length())), ISO_8859_1);
        String fresh = log.substring(checked);
        checked = log.length();
        assertNoneIn(fresh);
      }
    }
  }
}
