package io.spillway.tools.compare;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.tools.cli.Texts;
import java.io.PrintStream;

/** Says what compare is doing, in lines that suit a terminal and a log file alike. */
final class Progress {
  private static final long QUIET_NANOS = SECONDS.toNanos(3);

  private final PrintStream err;
  private String last = "";
  private long lastNanos;

  Progress(PrintStream err) {
    this.err = err;
  }

  void step(String line) {
    err.println(Texts.printable(line));
    last = line;
    lastNanos = System.nanoTime();
  }

  /** Dropped unless it is news and the last line is a few seconds old. */
  void update(String line) {
    if (!line.equals(last) && System.nanoTime() - lastNanos > QUIET_NANOS) {
      step(line);
    }
  }
}
