package io.spillway.tools.check;

import io.spillway.tools.cli.Table;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a check found on one machine. Tasks send it back as JSON. */
final class Findings {
  private final Map<String, String> rows = new LinkedHashMap<>();
  boolean failed;

  void add(String subject, String finding) {
    rows.put(subject, finding);
  }

  void addFailure(String subject, String cause) {
    add(subject, "FAILED: " + cause);
    failed = true;
  }

  void print(PrintStream out) {
    Table table = Table.ofText();
    rows.forEach(table::add);
    table.print(out);
  }
}
