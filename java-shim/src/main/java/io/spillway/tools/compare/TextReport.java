package io.spillway.tools.compare;

import static io.spillway.tools.cli.Texts.printable;

import io.spillway.tools.cli.Table;
import java.io.PrintStream;
import java.util.stream.Stream;

/** The report for a terminal. The verdict comes last, where the eye is when the run ends. */
final class TextReport {
  private TextReport() {}

  static void print(Summary summary, PrintStream out) {
    for (Summary.Job job : summary.jobs) {
      out.println();
      out.println(printable(job.title));
      job.remarks.forEach(remark -> out.println(printable(remark)));
      Table table = Table.ofFigures();
      table.add("", "Stock", "Spillway", "Ratio");
      Stream.concat(job.times.stream(), job.counters.stream())
          .forEachOrdered(row -> table.add(row.name, row.stock, row.spillway, row.ratio));
      table.print(out);
    }
    out.println();
    out.println(summary.method);
    out.println(summary.headline);
    for (Summary.Pair difference : summary.differences) {
      out.println(printable(difference.title));
      Table table = Table.ofText();
      table.add("Stock", difference.stock);
      table.add("Spillway", difference.spillway);
      table.print(out);
    }
    summary.notes.forEach(note -> out.println(printable(note)));
  }
}
