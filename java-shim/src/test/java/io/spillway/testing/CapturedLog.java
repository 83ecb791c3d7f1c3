package io.spillway.testing;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** The lines that Spillway logs between construction and {@link #close}, as "LEVEL message". */
public final class CapturedLog extends AppenderSkeleton implements AutoCloseable {
  /** Not the root: earlier tests leave threads of Hadoop's, which may warn at any time. */
  private static final Logger SPILLWAY = Logger.getLogger("io.spillway");

  private final Queue<String> lines = new ConcurrentLinkedQueue<>();

  public CapturedLog() {
    SPILLWAY.addAppender(this);
  }

  public List<String> containing(String text) {
    return lines.stream().filter(line -> line.contains(text)).collect(toList());
  }

  @Override
  protected void append(LoggingEvent event) {
    lines.add(event.getLevel() + " " + event.getRenderedMessage());
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {
    SPILLWAY.removeAppender(this);
  }
}
