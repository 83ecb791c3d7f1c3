package io.spillway.bench;

import static io.spillway.bench.Report.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.http.HtmlQuoting;

/** Wall times as an SVG bar chart. Each workload is scaled to its slowest contestant. */
final class Chart {
  private static final int WIDTH = 860;
  private static final int MARGIN = 16;
  private static final int BARS_LEFT = 320;
  private static final int LONGEST_BAR = 400;
  private static final int BAR_PITCH = 12;

  private final List<String> shapes = new ArrayList<>();
  private int top = 88;

  private Chart() {}

  static void write(Path file, Kind kind, String conditions, List<Result> results)
      throws IOException {
    Chart chart = new Chart();
    chart.heading(kind, conditions, results);
    results.forEach(chart::workload);
    chart.shapes.add(
        0,
        format(
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                + " font-family='sans-serif' fill='#222'>"
                + "<rect width='100%%' height='100%%' fill='#fff'/>",
            WIDTH, chart.top + 4));
    chart.shapes.add("</svg>");
    Files.write(file, chart.shapes);
  }

  private void heading(Kind kind, String conditions, List<Result> results) {
    text(
        MARGIN,
        26,
        16,
        "font-weight='bold'",
        "Wall time of " + kind.title + " (shorter is better)");
    text(MARGIN, 45, 11, "fill='#555'", conditions);
    int left = BARS_LEFT;
    for (Contestant contestant : Contestant.values()) {
      if (results.stream().anyMatch(result -> result.has(contestant))) {
        bar(left, 63, 14, contestant);
        text(left + 19, 72, 12, "", contestant.title);
        left += 95;
      }
    }
    text(WIDTH - MARGIN, 72, 12, "text-anchor='end'", "Against stock");
  }

  private void workload(Result result) {
    shapes.add(format("<path d='M%d %dH%d' stroke='#ddd'/>", MARGIN, top - 6, WIDTH - MARGIN));
    double slowest = 0;
    for (Contestant contestant : Contestant.values()) {
      slowest = Math.max(slowest, result.has(contestant) ? result.median(contestant, "wall") : 0);
    }
    int first = top;
    for (Contestant contestant : Contestant.values()) {
      if (result.has(contestant)) {
        double wall = result.median(contestant, "wall");
        int length = (int) Math.ceil(LONGEST_BAR * wall / slowest);
        bar(BARS_LEFT, top, length, contestant);
        text(BARS_LEFT + length + 5, top + 9, 10, "", format("%.2f s", wall));
        top += BAR_PITCH;
      } else if (result.dropped.containsKey(contestant)) {
        text(
            BARS_LEFT,
            top + 9,
            10,
            "fill='#666'",
            contestant.title + " " + result.dropped.get(contestant));
        top += BAR_PITCH;
      }
    }
    int middle = (first + top) / 2 + 3;
    text(MARGIN, middle, 12, "", result.workload.title);
    double ratio = result.stockOverOurs("wall");
    if (!Double.isNaN(ratio)) {
      text(
          WIDTH - MARGIN,
          middle,
          14,
          "text-anchor='end' font-weight='bold'",
          format("%.1fx", ratio));
    }
    top += 11;
  }

  private void bar(int x, int y, int length, Contestant contestant) {
    shapes.add(
        format(
            "<rect x='%d' y='%d' width='%d' height='10' fill='%s'/>",
            x, y, length, contestant.colour));
  }

  private void text(int x, int y, int size, String attributes, String text) {
    shapes.add(
        format(
            "<text x='%d' y='%d' font-size='%d' %s>%s</text>",
            x, y, size, attributes, HtmlQuoting.quoteHtmlChars(text)));
  }
}
