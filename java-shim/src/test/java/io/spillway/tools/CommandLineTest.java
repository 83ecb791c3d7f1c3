package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        "compare --repeat 0 | from 1 to 100",
        "compare --json missing/report.json | no writable folder",
      })
  void aMistakeIsNamedInOneLine(String line, String words) throws IOException {
    ToolRun run = new ToolRun((Object[]) line.split(" ", -1));

    assertThat(run.status).isEqualTo(2);
    assertThat(run.err).contains(words).hasLineCount(1);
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
