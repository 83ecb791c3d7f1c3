package io.spillway.tools;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** One call of the tools' command line. */
public final class ToolRun {
  public final int status;
  public final String out;
  public final String err;

  public ToolRun(Object... args) throws IOException {
    List<String> words = Arrays.stream(args).map(String::valueOf).collect(Collectors.toList());
    ByteArrayOutputStream outBytes = new ByteArrayOutputStream();
    ByteArrayOutputStream errBytes = new ByteArrayOutputStream();
    status =
        Main.run(
            words,
            new PrintStream(outBytes, true, "UTF-8"),
            new PrintStream(errBytes, true, "UTF-8"));
    out = outBytes.toString("UTF-8");
    err = errBytes.toString("UTF-8");
  }

  @Override
  public String toString() {
    return "status " + status + "\n" + out + err;
  }
}
