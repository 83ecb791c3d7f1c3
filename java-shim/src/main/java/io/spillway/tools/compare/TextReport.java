package io.spillway.tools.compare;

import static io.spillway.tools.cli.Texts.printable;

import io.spillway.tools.cli.Table;
import java.io.PrintStream;

/** The report for a terminal. The verdict comes last, where the eye is when the run ends. */
final class TextReport {
  private TextReport() {}

  static void print(Report report, PrintStream out) {
    for (JobComparison job : report.jobs) {
      out.println();
      out.println(printable(job.title()));
      out.println(job.remarks());
      Table table = Table.ofFigures();
      job.rows().forEach(table::add);
      table.print(out);
    }
    out.println();
    out.println(report.method());
    out.println(report.headline());
    for (String[] difference : report.differences()) {
      out.println(printable(difference[0]));
      Table table = Table.ofText();
      table.add("Stock", difference[1]);
      table.add("Spillway", difference[2]);
      table.print(out);
    }
    report.notes.forEach(note -> out.println(printable(note)));
  }
}
