package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.tools.cli.Arguments;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.commons.cli.Options;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {
  @ParameterizedTest
  @ValueSource(strings = {"check", "explain", "compare"})
  void everyToolHasHelp(String tool) throws IOException {
    ToolRun run = new ToolRun(tool, "--help");

    assertThat(run.status).isZero();
    assertThat(run.out).startsWith("Usage: hadoop jar spillway.jar " + tool).contains("-libjars");
    assertThat(new ToolRun("--help").out).contains(tool);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "chekc | no tool named chekc",
        "check --clutser | unknown option --clutser",
        "check --cluster | needs YARN",
        "check -D spillway.mode | NAME=VALUE",
        "check -conf | -conf needs a value",
        "check -conf missing.xml | missing.xml is not a file",
        "explain -libjars missing.jar | missing.jar",
        "explain job.xml -Da=b | after its options",
        "compare | needs the job's jar",
        "compare missing.jar {out} | missing.jar is not a jar",
        "compare --side left | map, reduce or both",
        "compare --only-files --only-inputs | nothing to compare",
        "compare --html | --html needs a value",
        "compare --rep 2 | unknown option --rep",
        "check -Da -Db=c | NAME=VALUE",
        "explain -files a^b.txt | give a link to the file",
        "compare --repeat 0 | from 1 to 100",
        "compare --json missing/report.json | no writable folder",
      })
  void aMistakeIsNamedInOneLine(String line, String words) throws IOException {
    ToolRun run = new ToolRun((Object[]) line.split(" ", -1));

    assertThat(run.status).isEqualTo(2);
    assertThat(run.err).contains(words).hasLineCount(1);
  }

  @Test
  void settingsKeepTheirTextAndTheJobKeepsItsArguments() throws Exception {
    Arguments arguments =
        new Arguments(
            Arrays.asList("-Da=b=c", "-D", "d=\"e\"", "-Df=", "my.jar", "-Dg=h", "--help", "--"),
            new Options());

    assertThat(arguments.operands()).containsExactly("my.jar", "-Dg=h", "--help", "--");
    JobConf conf = arguments.configuration();
    assertThat(Stream.of("a", "d", "f", "g").map(conf::get))
        .containsExactly("b=c", "\"e\"", "", null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"my lib.jar", "*"})
  void libjarsMayHaveSpacesInTheirPaths(String name, @TempDir Path folder) throws Exception {
    Path jars = Files.createDirectory(folder.resolve("my jars"));
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(jars.resolve("my lib.jar")))) {
      jar.putNextEntry(new JarEntry("proof"));
    }
    JobConf conf =
        new Arguments(Arrays.asList("-libjars", jars + "/" + name), new Options()).configuration();

    assertThat(conf.getResource("proof")).isNotNull();
    // As Hadoop does when it submits the job.
    assertThat(new File(new URI(conf.get("tmpjars")))).isFile();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a=b", "<configuration><property>", "<html><p>Log in</p></html>"})
  void aFileThatHoldsNoConfigurationIsRefused(String text, @TempDir Path folder)
      throws IOException {
    Path file = Files.write(folder.resolve("job.xml"), text.getBytes(UTF_8));
    ToolRun run = new ToolRun("explain", file);

    assertThat(run.status).isEqualTo(2);
    assertThat(run.err).contains(file.toString()).hasLineCount(1);
  }
}
