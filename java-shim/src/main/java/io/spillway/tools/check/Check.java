package io.spillway.tools.check;

import io.spillway.plan.Settings;
import io.spillway.tools.cli.Arguments;
import io.spillway.tools.cli.Command;
import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.commons.cli.Options;
import org.apache.hadoop.mapred.JobConf;

/** The {@code check} tool. */
public final class Check implements Command {
  private static final int MOST_TASKS = 50_000;

  @Override
  public Options options() {
    return new Options()
        .addOption(null, "cluster", false, null)
        .addOption(null, "tasks", true, null);
  }

  @Override
  public int run(Arguments arguments, PrintStream out, PrintStream err) throws Exception {
    if (!arguments.operands().isEmpty()) {
      throw new ToolException("check takes only options, not " + arguments.operands());
    }
    int tasks = arguments.count("tasks", 0, MOST_TASKS);
    if (tasks > 0 && !arguments.has("cluster")) {
      throw new ToolException("--tasks needs --cluster");
    }
    JobConf site = arguments.configuration();
    try {
      new Settings(site).warnings.forEach(line -> err.println(Texts.printable(line)));
    } catch (IOException e) {
      out.println("Tasks would not start: " + e.getMessage());
      return FOUND_PROBLEM;
    }
    if (arguments.has("cluster")) {
      return new ClusterCheck(out, err).run(site, tasks) ? OK : FOUND_PROBLEM;
    }
    Findings findings = HostCheck.run(site);
    findings.print(out);
    out.println(findings.failed ? "Spillway does not work here." : "Spillway works here.");
    return findings.failed ? FOUND_PROBLEM : OK;
  }
}
