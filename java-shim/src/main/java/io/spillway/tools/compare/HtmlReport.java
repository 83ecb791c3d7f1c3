package io.spillway.tools.compare;

import io.spillway.tools.cli.Texts;
import io.spillway.tools.compare.JobComparison.Figure;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.http.HtmlQuoting;

/** The report as one page with no scripts and no outside resources. */
final class HtmlReport {
  private final StringBuilder html = new StringBuilder();

  private HtmlReport() {}

  static String render(Report report) throws IOException {
    HtmlReport page = new HtmlReport();
    page.summary(report);
    report.jobs.forEach(page::job);
    return Texts.resource(HtmlReport.class, "report.html").replace("<!-- report -->", page.html);
  }

  private void summary(Report report) {
    element("p", "command", String.join(" ", report.command));
    html.append("<section class=\"verdict ")
        .append(report.ranNatively ? report.verdict : "unproven")
        .append("\">\n");
    element("h2", "", report.headline());
    for (String[] difference : report.differences()) {
      element("h3", "", difference[0]);
      html.append("<dl>\n");
      element("dt", "", "Stock");
      element("dd", "", difference[1]);
      element("dt", "", "Spillway");
      element("dd", "", difference[2]);
      html.append("</dl>\n");
    }
    report.notes.forEach(note -> element("p", "", note));
    html.append("</section>\n");
    element("p", "aside", report.method());
  }

  private void job(JobComparison job) {
    html.append("<section>\n");
    element("h2", "", job.title());
    element("p", "", job.remarks());
    chart(job.millis);
    html.append("<div class=\"scroll\"><table>\n");
    String cell = "th";
    for (String[] row : job.rows()) {
      html.append("<tr>");
      for (String text : row) {
        element(cell, "", text);
      }
      html.append("</tr>\n");
      cell = "td";
    }
    html.append("</table></div>\n</section>\n");
  }

  /** All of a job's bars share one scale. */
  private void chart(List<Figure> times) {
    long longest = 1;
    for (Figure time : times) {
      longest = Math.max(longest, Math.max(orZero(time.stock), orZero(time.spillway)));
    }
    html.append("<figure>\n");
    for (Figure time : times) {
      element("h3", "", time.name);
      bar("Stock", "stock", time.stock, longest);
      bar("Spillway", "spillway", time.spillway, longest);
    }
    element("figcaption", "aside", "Shorter is better.");
    html.append("</figure>\n");
  }

  private void bar(String label, String style, Long millis, long longest) {
    element("span", "side", label);
    html.append(
        Texts.format(
            "<div class=\"track\"><div class=\"bar %s\" style=\"--share:%.4f\"></div>",
            style, (double) orZero(millis) / longest));
    element("span", "", Figure.seconds(millis));
    html.append("</div>\n");
  }

  private static long orZero(Long millis) {
    return millis == null ? 0 : millis;
  }

  /** The only way that text enters the page. */
  private void element(String tag, String style, String text) {
    html.append('<').append(tag).append(style.isEmpty() ? "" : " class=\"" + style + "\"");
    html.append('>').append(HtmlQuoting.quoteHtmlChars(Texts.printable(text)));
    html.append("</").append(tag).append(">\n");
  }
}
