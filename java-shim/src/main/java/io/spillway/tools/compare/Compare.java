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
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;

/** The {@code compare} tool: its options, its reports and its exit status. */
public final class Compare implements Command {
  /** The outputs agree, but that says nothing about Spillway. */
  private static final int NOT_NATIVE = 3;

  private static final int MOST_REPEATS = 100;

  @Override
  public List<String> options() {
    return Arrays.asList(
        "--repeat N", "--control", "--json FILE", "--html FILE", "--work FOLDER", "--keep");
  }

  @Override
  public int run(Arguments arguments, PrintStream out, PrintStream err) throws Exception {
    int repeats = arguments.count("--repeat", 1, MOST_REPEATS);
    boolean jsonToOut = "-".equals(arguments.value("--json"));
    Path json = jsonToOut ? null : newFile(arguments.value("--json"));
    Path html = newFile(arguments.value("--html"));
    if (json != null && json.equals(html)) {
      throw new ToolException("--json and --html name the same file");
    }
    JobConf conf = arguments.configuration();
    Progress progress = new Progress(err);
    List<String> words = arguments.operands();
    Driver driver = new Driver(words, conf, progress);
    Workspace workspace = new Workspace(arguments.value("--work"), conf);

    Report report = new Report(words);
    boolean keep = true;
    URL[] jobJar = {new File(words.get(0)).toURI().toURL()};
    // Reading the output may take the job's own codec or key class.
    try (URLClassLoader loader = new URLClassLoader(jobJar, conf.getClassLoader())) {
      conf.setClassLoader(loader);
      new Trial(driver, workspace, conf, progress, arguments.has("--keep"))
          .run(repeats, arguments.has("--control"), report);
      keep = arguments.has("--keep") || report.output.verdict == Verdict.DIFFERENT;
      TextReport.print(report, jsonToOut ? err : out);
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
    write(json, jsonText, progress);
    write(html, HtmlReport.render(report), progress);
    if (report.output.verdict == Verdict.DIFFERENT) {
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
    if (file != null) {
      Files.write(file, text.getBytes(UTF_8), StandardOpenOption.CREATE_NEW);
      progress.step("Wrote " + file);
    }
  }
}
