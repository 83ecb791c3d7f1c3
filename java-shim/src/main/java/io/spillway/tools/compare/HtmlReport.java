package io.spillway.tools.compare;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import io.spillway.tools.cli.Texts;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.w3c.dom.Document;
import org.w3c.dom.Node;

/**
 * The report as one page with no scripts and no outside resources. The JDK's XSLT engine fills the
 * template {@code report.xsl}, and escapes all text.
 */
final class HtmlReport {
  private final Document xml;

  private HtmlReport() throws ParserConfigurationException {
    xml = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
  }

  static String render(Summary summary)
      throws IOException, ParserConfigurationException, TransformerException {
    HtmlReport report = new HtmlReport();
    report.add(report.xml, "summary", new Gson().toJsonTree(summary));
    String template = Texts.resource(HtmlReport.class, "report.xsl");
    StringWriter page = new StringWriter();
    TransformerFactory.newInstance()
        .newTransformer(new StreamSource(new StringReader(template)))
        .transform(new DOMSource(report.xml), new StreamResult(page));
    return page.toString();
  }

  /** A field becomes an element, and each member of a list an {@code item}. */
  private void add(Node parent, String name, JsonElement value) {
    Node element = parent.appendChild(xml.createElement(name));
    if (value.isJsonObject()) {
      for (Map.Entry<String, JsonElement> field : value.getAsJsonObject().entrySet()) {
        add(element, field.getKey(), field.getValue());
      }
    } else if (value.isJsonArray()) {
      value.getAsJsonArray().forEach(item -> add(element, "item", item));
    } else {
      element.setTextContent(Texts.printable(value.getAsString()));
    }
  }
}
