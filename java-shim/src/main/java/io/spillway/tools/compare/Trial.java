package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import io.spillway.tools.diff.InputDiff;
import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import io.spillway.tools.probe.Receipt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** The runs of one comparison. Each is held against stock's first. */
final class Trial {
  private final Request request;
  private final Driver driver;
  private final Workspace workspace;
  private final Configuration conf;
  private final Progress progress;
  private final List<Run> stock = new ArrayList<>();
  private final List<Run> spillway = new ArrayList<>();

  Trial(
      Request request, Driver driver, Workspace workspace, Configuration conf, Progress progress) {
    this.request = request;
    this.driver = driver;
    this.workspace = workspace;
    this.conf = conf;
    this.progress = progress;
  }

  Report run() throws IOException, InterruptedException, ToolException {
    Comparison result = null;
    Comparison stockRepeats = null;
    for (int round = 1; round <= request.repeats; round++) {
      // The engines take turns to go first, so that neither always finds the caches warm.
      boolean stockFirst = round % 2 == 1;
      for (boolean isStock : new boolean[] {stockFirst, !stockFirst}) {
        Run run = runOnce(isStock ? Setup.stock() : Setup.spillway(request), round);
        (isStock ? stock : spillway).add(run);
        if (!isStock) {
          result = Comparison.worse(result, compare(run));
        } else if (round > 1) {
          stockRepeats = Comparison.worse(stockRepeats, compare(run));
        } else if (request.files) {
          requireOutput(run);
        }
      }
    }
    Comparison control = null;
    if (request.control && result.needsControl()) {
      control = compare(runOnce(Setup.control(stock.get(0).jobs), 1));
    }
    return new Report(driver.words, request, stock, spillway, result, stockRepeats, control);
  }

  private Run runOnce(Setup setup, int round)
      throws IOException, InterruptedException, ToolException {
    String name = setup.name + "-" + round;
    progress.step("Running " + name);
    setup.receipts = request.inputs ? workspace.receipts(name).toString() : null;
    Run run = driver.run(name, setup, workspace.runFolder(name), workspace.startRun());
    workspace.setAside(name);
    if (!stock.isEmpty()) {
      run.alignWith(stock.get(0));
    }
    return run;
  }

  private void requireOutput(Run run) throws IOException, ToolException {
    if (OutputDiff.dataFiles(workspace.output(run.name), conf).isEmpty()) {
      String elsewhere = run.jobs.get(run.jobs.size() - 1).outputFolder;
      throw new ToolException(
          "nothing to compare: the job wrote no file to "
              + Driver.PLACEHOLDER
              + (elsewhere == null || workspace.holds(elsewhere)
                  ? "; if it never does, use --only-inputs"
                  : "; its output folder was " + Texts.printable(elsewhere)));
    }
  }

  private Comparison compare(Run run) throws IOException, InterruptedException, ToolException {
    Run reference = stock.get(0);
    progress.step("Comparing " + run.name + " with " + reference.name);
    OutputDiff output = request.files ? compareFiles(reference, run) : null;
    InputDiff received = request.inputs ? compareInputs(reference, run) : null;
    if ((output == null || output.empty) && received == null) {
      throw new ToolException(
          "nothing to compare: "
              + (output == null ? "" : "the output files hold no record, and ")
              + "no reducer's input was recorded");
    }
    Comparison comparison = new Comparison(output, received);
    if (comparison.verdict != Verdict.DIFFERENT && !request.keep) {
      workspace.deleteOutput(run.name);
    }
    return comparison;
  }

  private OutputDiff compareFiles(Run reference, Run run)
      throws InterruptedException, ToolException {
    try {
      return OutputDiff.of(
          workspace.output(reference.name),
          workspace.output(run.name),
          conf,
          percent -> progress.update("  " + percent + "% of the files"));
    } catch (IOException e) {
      throw new ToolException(e.getMessage(), e);
    }
  }

  /** Null unless there are reducers, and each left a receipt. */
  private InputDiff compareInputs(Run reference, Run run) throws IOException {
    InputDiff diff = new InputDiff();
    diff.requireEqual("the number of jobs", reference.jobs.size(), run.jobs.size());
    for (int index = 0; index < Math.min(reference.jobs.size(), run.jobs.size()); index++) {
      JobFigures expected = reference.jobs.get(index);
      JobFigures actual = run.jobs.get(index);
      String job = "job " + (index + 1);
      diff.requireEqual(job + ", the number of reducers", expected.reducers, actual.reducers);
      for (int reducer = 0; reducer < Math.min(expected.reducers, actual.reducers); reducer++) {
        Receipt left = Receipt.load(workspace.receipts(reference.name), expected.id, reducer, conf);
        Receipt right = Receipt.load(workspace.receipts(run.name), actual.id, reducer, conf);
        if (left == null || right == null) {
          return null;
        }
        diff.add(job + ", reducer " + reducer, left, right, conf);
      }
    }
    return diff.reducers == 0 ? null : diff;
  }
}
