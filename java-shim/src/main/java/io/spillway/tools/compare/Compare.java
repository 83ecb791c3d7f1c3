package io.spillway.tools.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.GsonBuilder;
import io.spillway.tools.cli.Arguments;
import io.spillway.tools.cli.Command;
import io.spillway.tools.cli.ToolException;
import io.spillway.tools.diff.Verdict;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.cli.Options;
import org.apache.hadoop.mapred.JobConf;

/** The {@code compare} tool: its options, its reports and its exit status. */
public final class Compare implements Command {
  /** The outputs agree, but that says nothing about Spillway. */
  private static final int NOT_NATIVE = 3;

  @Override
  public Options options() {
    Options options = new Options();
    for (String flag : new String[] {"control", "keep", "only-files", "only-inputs"}) {
      options.addOption(null, flag, false, null);
    }
    for (String withValue : new String[] {"side", "repeat", "json", "html", "work"}) {
      options.addOption(null, withValue, true, null);
    }
    return options;
  }

  @Override
  public int run(Arguments arguments, PrintStream out, PrintStream err) throws Exception {
    Request request = new Request(arguments);
    boolean jsonToOut = "-".equals(arguments.value("json"));
    Path json = jsonToOut ? null : newFile(arguments.value("json"));
    Path html = newFile(arguments.value("html"));
    if (json != null && json.equals(html)) {
      throw new ToolException("--json and --html name the same file");
    }
    JobConf conf = arguments.configuration();
    Progress progress = new Progress(err);
    List<String> words = arguments.operands();
    Driver driver = new Driver(words, request, conf, progress);
    Workspace workspace = new Workspace(arguments.value("work"), conf);

    Report report;
    boolean keep = true;
    URL[] jobJar = {new File(words.get(0)).toURI().toURL()};
    // Reading the output may take the job's own codec or key class.
    try (URLClassLoader loader = new URLClassLoader(jobJar, conf.getClassLoader())) {
      conf.setClassLoader(loader);
      report = new Trial(request, driver, workspace, conf, progress).run();
      keep = request.keep || report.verdict == Verdict.DIFFERENT;
      TextReport.print(new Summary(report), jsonToOut ? err : out);
    } finally {
      if (keep) {
        err.println(workspace.keep());
      } else {
        workspace.delete();
      }
    }

    String jsonText = new GsonBuilder().setPrettyPrinting().create().toJson(report) + "\n";
    if (jsonToOut) {
      out.write(jsonText.getBytes(UTF_8));
      out.flush();
    }
    if (json != null) {
      write(json, jsonText, progress);
    }
    if (html != null) {
      write(html, HtmlReport.render(new Summary(report)), progress);
    }
    if (report.verdict == Verdict.DIFFERENT) {
      return FOUND_PROBLEM;
    }
    return report.ranNatively ? OK : NOT_NATIVE;
  }

  /** Checked before the runs, which may take hours. */
  private static Path newFile(String name) throws ToolException {
    if (name == null) {
      return null;
    }
    Path file = Paths.get(name).toAbsolutePath().normalize();
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new ToolException(name + " exists already, and compare overwrites nothing");
    }
    if (!Files.isDirectory(file.getParent()) || !Files.isWritable(file.getParent())) {
      throw new ToolException("cannot write " + name + ": no writable folder " + file.getParent());
    }
    return file;
  }

  private static void write(Path file, String text, Progress progress) throws IOException {
    Files.write(file, text.getBytes(UTF_8), StandardOpenOption.CREATE_NEW);
    progress.step("Wrote " + file);
  }
}
