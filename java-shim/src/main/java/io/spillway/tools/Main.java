package io.spillway.tools;

import io.spillway.tools.check.Check;
import io.spillway.tools.cli.Arguments;
import io.spillway.tools.cli.Command;
import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import io.spillway.tools.compare.Compare;
import io.spillway.tools.explain.Explain;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import org.apache.log4j.LogManager;

/** The entry point of {@code hadoop jar spillway.jar}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    if (!Arrays.asList(args).contains("--verbose")) {
      silenceHadoop();
    }
    System.exit(run(Arrays.asList(args), System.out, System.err));
  }

  /** Hadoop logs, with stack traces, the same errors that it throws and the tools report. */
  private static void silenceHadoop() {
    try {
      LogManager.getLoggerRepository().setThreshold("OFF");
    } catch (LinkageError ignored) {
      // Hadoop's shaded client jars come without Log4j, and then nothing is logged.
    }
  }

  /** Runs the tool that {@code args} names, and returns its exit status. */
  public static int run(List<String> args, PrintStream out, PrintStream err) {
    boolean verbose = false;
    try {
      if (args.isEmpty() || args.get(0).matches("help|-h|--?help")) {
        (args.isEmpty() ? err : out).print(Texts.resource(Main.class, "usage.txt"));
        return args.isEmpty() ? Command.FAILED : Command.OK;
      }
      Command command = named(args.get(0));
      Arguments arguments = new Arguments(args.subList(1, args.size()), command.options());
      verbose = arguments.has("verbose");
      if (arguments.has("help")) {
        out.print(Texts.resource(Main.class, args.get(0) + ".txt"));
        out.print(Texts.resource(Main.class, "shared-options.txt"));
        return Command.OK;
      }
      return command.run(arguments, out, err);
    } catch (Exception | LinkageError e) {
      err.println("spillway: " + (e instanceof ToolException ? e.getMessage() : Texts.causeOf(e)));
      if (verbose) {
        e.printStackTrace(err);
      }
      return Command.FAILED;
    }
  }

  private static Command named(String name) throws ToolException {
    switch (name) {
      case "check":
        return new Check();
      case "explain":
        return new Explain();
      case "compare":
        return new Compare();
      default:
        throw new ToolException("no tool named " + name + "; use check, explain or compare");
    }
  }
}
