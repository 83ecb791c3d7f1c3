package io.spillway.tools.cli;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Prints rows in aligned columns. */
public final class Table {
  private final List<String[]> rows = new ArrayList<>();
  private final boolean numeric;

  private Table(boolean numeric) {
    this.numeric = numeric;
  }

  public static Table ofText() {
    return new Table(false);
  }

  /** A label on the left, then figures that are aligned on the right. */
  public static Table ofFigures() {
    return new Table(true);
  }

  public void add(String... cells) {
    rows.add(Arrays.stream(cells).map(Texts::printable).toArray(String[]::new));
  }

  public void print(PrintStream out) {
    int[] widths = new int[rows.stream().mapToInt(row -> row.length).max().orElse(0)];
    for (String[] row : rows) {
      for (int i = 0; i < row.length; i++) {
        widths[i] = Math.max(widths[i], row[i].length());
      }
    }
    for (String[] row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.length; i++) {
        String alignment = numeric && i > 0 ? "" : "-";
        line.append(Texts.format("  %" + alignment + Math.max(1, widths[i]) + "s", row[i]));
      }
      out.println(line.toString().replaceFirst("(?<! ) +$", ""));
    }
  }
}
