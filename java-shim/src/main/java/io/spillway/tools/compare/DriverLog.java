package io.spillway.tools.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The few lines of a driver's output that compare repeats to the user. */
final class DriverLog {
  private static final String FALLBACK = "Spillway is using the ";
  private static final String OLD_API_FAILURE = "Job failed!";
  private static final int LONGEST_CAUSE = 500;
  private static final int MOST_REASONS = 5;
  private static final Pattern EXCEPTION =
      Pattern.compile(
          "(?:Caused by: |Error: |Exception in thread \"[^\"]*\" )?"
              + "([\\w$]+\\.[\\w$.]*(?:Exception|Error)(?::.*)?)");

  final Set<String> fallbackReasons = new LinkedHashSet<>();
  private String lastException;
  private String lastTaskException;
  private boolean driverDied;
  private String lastLine = "it printed nothing";

  DriverLog(Path log) throws IOException {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(Files.newInputStream(log), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher exception = EXCEPTION.matcher(line);
        if (exception.matches()) {
          lastException = exception.group(1);
          driverDied |= line.startsWith("Exception in thread \"main\"");
          if (!driverDied && !line.endsWith(OLD_API_FAILURE)) {
            lastTaskException = lastException;
          }
        } else if (line.contains(FALLBACK + "stock ") && fallbackReasons.size() < MOST_REASONS) {
          fallbackReasons.add(line.substring(line.indexOf(FALLBACK) + FALLBACK.length()));
        } else if (!line.trim().isEmpty()) {
          lastLine = line.trim();
        }
      }
    }
  }

  /** The last exception that was not the driver's answer to a failed job. */
  String likelyTaskFailure() {
    return lastTaskException == null ? likelyCause() : shortened(lastTaskException);
  }

  /** The innermost cause of the last stack trace, or else the last words. */
  String likelyCause() {
    return shortened(lastException != null ? lastException : lastLine);
  }

  private static String shortened(String cause) {
    return cause.length() > LONGEST_CAUSE ? cause.substring(0, LONGEST_CAUSE) + "..." : cause;
  }
}
