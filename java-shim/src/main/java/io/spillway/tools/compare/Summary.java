package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.compare.JobComparison.Figure;
import io.spillway.tools.diff.Difference;
import io.spillway.tools.diff.InputDiff;
import io.spillway.tools.diff.OutputDiff;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A report put into words, for the terminal and for the page alike. */
final class Summary {
  /** What each engine has under one title. */
  static final class Pair {
    final String title;
    final String stock;
    final String spillway;

    Pair(String title, Difference difference) {
      String record = difference.record == 0 ? "" : Texts.format(", record %,d", difference.record);
      this.title = title + ": " + difference.file + record;
      stock = Objects.toString(difference.expected, "(nothing)");
      spillway = Objects.toString(difference.actual, "(nothing)");
    }
  }

  static final class Row {
    final String name;
    final String stock;
    final String spillway;
    final String ratio;
    final long stockValue;
    final long spillwayValue;

    Row(Figure figure, boolean isTime) {
      name = figure.name;
      stock = text(figure.stock, isTime);
      spillway = text(figure.spillway, isTime);
      stockValue = figure.stock == null ? 0 : figure.stock;
      spillwayValue = figure.spillway == null ? 0 : figure.spillway;
      if (!isTime && stockValue == spillwayValue) {
        ratio = "same";
      } else if (stockValue > 0 && spillwayValue > 0) {
        ratio = Texts.format("%.2fx", (double) stockValue / spillwayValue);
      } else {
        ratio = "";
      }
    }

    private static String text(Long value, boolean isTime) {
      if (value == null) {
        return "unknown";
      }
      return isTime ? Texts.format("%,.2f s", value / 1000.0) : Texts.format("%,d", value);
    }
  }

  static final class Job {
    final String title;
    final List<String> remarks;
    final List<Row> times = new ArrayList<>();
    final List<Row> counters = new ArrayList<>();

    /** The scale of the job's bars. */
    final long longestMillis;

    Job(JobComparison job) {
      title = "Job " + job.number + ": " + job.name;
      remarks = new ArrayList<>();
      for (String remark : new String[] {job.collector, job.shuffle}) {
        if (remark != null) {
          remarks.add(remark);
        }
      }
      job.millis.forEach(figure -> times.add(new Row(figure, true)));
      job.counters.forEach(figure -> counters.add(new Row(figure, false)));
      longestMillis =
          times.stream()
              .mapToLong(row -> Math.max(row.stockValue, row.spillwayValue))
              .reduce(1, Math::max);
    }
  }

  final String command;

  /** The style of the verdict's box on the page. */
  final String tone;

  final String headline;
  final List<Pair> differences = new ArrayList<>();
  final List<String> notes;
  final String method;
  final List<Job> jobs = new ArrayList<>();

  Summary(Report report) {
    command = String.join(" ", report.command);
    tone = report.ranNatively ? report.verdict.toString() : "unproven";
    notes = report.notes;
    report.jobs.forEach(job -> jobs.add(new Job(job)));
    OutputDiff output = report.output;
    headline =
        report.restsOnInputs
            ? ofInputs(report.received)
            : Texts.format(
                "The outputs are %s (%s, %,d bytes).",
                report.verdict, Texts.count(output.files, "file"), output.bytes);
    if (output != null && output.first != null) {
      differences.add(new Pair("First difference", output.first));
      if (output.unmatched != null && output.unmatched.record != output.first.record) {
        differences.add(new Pair("A record with no match on the other side", output.unmatched));
      }
    }
    if (report.received != null && report.received.first != null) {
      differences.add(new Pair("First difference in the reducers' inputs", report.received.first));
    }
    method =
        (report.repeats == 1 ? "One run each" : "Medians of " + report.repeats + " runs each")
            + (report.runs.get(0).jobs.get(0).local ? ", on the local runner." : ", on YARN.")
            + " Map and reduce figures are summed over the tasks."
            + (report.received == null
                ? ""
                : " Both engines' reduce figures include recording the reducers' inputs, which"
                    + " --only-files leaves out.");
  }

  static String ofInputs(InputDiff received) {
    return Texts.format(
        "The reducers' inputs are %s (%s, %s).",
        received.verdict,
        Texts.count(received.reducers, "reducer"),
        Texts.count(received.groups, "group"));
  }
}
