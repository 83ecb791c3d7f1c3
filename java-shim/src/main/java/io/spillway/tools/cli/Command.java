package io.spillway.tools.cli;

import java.io.PrintStream;
import org.apache.commons.cli.Options;

/** One of the tools. */
public interface Command {
  /** The tool ran, and found nothing wrong. */
  int OK = 0;

  /** The tool ran, and found something wrong. */
  int FOUND_PROBLEM = 1;

  /** The tool could not do its work. */
  int FAILED = 2;

  /** The tool's own options. Its help text describes them. */
  Options options();

  /** Writes results to {@code out} and progress to {@code err}, and returns the exit status. */
  int run(Arguments arguments, PrintStream out, PrintStream err) throws Exception;
}
