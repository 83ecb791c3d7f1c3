package io.spillway.tools.compare;

import io.spillway.tools.cli.Arguments;
import io.spillway.tools.cli.ToolException;
import java.util.Locale;

/** The options that shape the runs. */
final class Request {
  private static final int MOST_REPEATS = 100;

  final int repeats;
  final boolean control;
  final boolean keep;

  /** Which of Spillway's sides are tried. */
  final boolean map;

  final boolean reduce;

  /** What is compared. */
  final boolean files;

  final boolean inputs;

  Request(Arguments arguments) throws ToolException {
    repeats = arguments.count("repeat", 1, MOST_REPEATS);
    control = arguments.has("control");
    keep = arguments.has("keep");
    String side =
        arguments.has("side") ? arguments.value("side").trim().toLowerCase(Locale.ROOT) : "both";
    map = side.equals("map") || side.equals("both");
    reduce = side.equals("reduce") || side.equals("both");
    if (!map && !reduce) {
      throw new ToolException("--side takes map, reduce or both, not " + arguments.value("side"));
    }
    files = !arguments.has("only-inputs");
    inputs = !arguments.has("only-files");
    if (!files && !inputs) {
      throw new ToolException("--only-files and --only-inputs leave nothing to compare");
    }
  }
}
