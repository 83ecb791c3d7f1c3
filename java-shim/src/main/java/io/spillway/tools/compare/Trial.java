package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** The runs of one comparison. Every output is held against that of stock's first run. */
final class Trial {
  private final Driver driver;
  private final Workspace workspace;
  private final Configuration conf;
  private final Progress progress;
  private final boolean keepOutputs;
  private final List<Run> stock = new ArrayList<>();
  private final List<Run> spillway = new ArrayList<>();

  Trial(
      Driver driver,
      Workspace workspace,
      Configuration conf,
      Progress progress,
      boolean keepOutputs) {
    this.driver = driver;
    this.workspace = workspace;
    this.conf = conf;
    this.progress = progress;
    this.keepOutputs = keepOutputs;
  }

  void run(int repeats, boolean control, Report report)
      throws IOException, InterruptedException, ToolException {
    for (int round = 1; round <= repeats; round++) {
      // The sides take turns to go first, so that neither always finds the caches warm.
      boolean stockFirst = round % 2 == 1;
      for (boolean isStock : new boolean[] {stockFirst, !stockFirst}) {
        Run run = runOnce(isStock ? Side.stock() : Side.spillway(), round);
        (isStock ? stock : spillway).add(run);
        if (!isStock) {
          report.output = worse(report.output, diff(run));
        } else if (round > 1) {
          report.stockRepeats = worse(report.stockRepeats, diff(run));
        } else {
          requireOutput(run);
        }
      }
    }
    if (control && report.output.verdict != Verdict.IDENTICAL) {
      report.control = diff(runOnce(Side.control(stock.get(0).jobs), 1));
    }
    report.conclude(stock, spillway, workspace::holds);
  }

  private Run runOnce(Side side, int round)
      throws IOException, InterruptedException, ToolException {
    String name = side.name + "-" + round;
    progress.step("Running " + name);
    Run run = driver.run(name, side, workspace.runFolder(name), workspace.outputArgument());
    workspace.setAside(name);
    return run;
  }

  private void requireOutput(Run run) throws IOException, ToolException {
    if (OutputDiff.dataFiles(workspace.output(run.name), conf).isEmpty()) {
      String elsewhere = run.jobs.get(run.jobs.size() - 1).outputFolder;
      throw new ToolException(
          "nothing to compare: the job wrote no file to "
              + Driver.PLACEHOLDER
              + (elsewhere == null || workspace.holds(elsewhere)
                  ? ""
                  : "; its output folder was " + Texts.printable(elsewhere)));
    }
  }

  private OutputDiff diff(Run run) throws IOException, InterruptedException, ToolException {
    String reference = stock.get(0).name;
    progress.step("Comparing " + run.name + " with " + reference);
    OutputDiff diff;
    try {
      diff =
          OutputDiff.of(
              workspace.output(reference),
              workspace.output(run.name),
              conf,
              percent -> progress.update("  " + percent + "% of the files"));
    } catch (IOException e) {
      throw new ToolException(e.getMessage(), e);
    }
    if (diff.verdict != Verdict.DIFFERENT && !keepOutputs) {
      workspace.deleteOutput(run.name);
    }
    return diff;
  }

  private static OutputDiff worse(OutputDiff earlier, OutputDiff later) {
    return earlier == null || later.verdict.compareTo(earlier.verdict) > 0 ? later : earlier;
  }
}
