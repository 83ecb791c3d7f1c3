package io.spillway.tools.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.tools.diff.InputDiff;
import io.spillway.tools.diff.OutputDiff;
import io.spillway.tools.diff.Verdict;
import java.io.File;
import java.io.IOException;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  @TempDir File folder;

  private Path output(String name, String text, String binary) throws IOException {
    FileUtils.write(new File(folder, name + "/text"), text, ISO_8859_1);
    FileUtils.write(new File(folder, name + "/binary"), "\0\u00ff" + binary, ISO_8859_1);
    return new Path(new File(folder, name).toURI());
  }

  @Test
  void theSameRecordsUnderGeneratedNamesAreNoDifferenceEvenWithoutInputs() throws Exception {
    FileUtils.write(new File(folder, "a/1"), "k\n", ISO_8859_1);
    FileUtils.write(new File(folder, "b/2"), "k\n", ISO_8859_1);
    Path root = new Path(folder.toURI());
    OutputDiff files =
        OutputDiff.of(new Path(root, "a"), new Path(root, "b"), new Configuration(), done -> {});

    assertThat(new Comparison(files, null).verdict).isEqualTo(Verdict.REORDERED);
  }

  @ParameterizedTest
  @CsvSource({
    "same, same, DIFFERENT, IDENTICAL, false",
    "other, same, IDENTICAL, DIFFERENT, false",
    "other, other, IDENTICAL, DIFFERENT, false",
    "same, other, IDENTICAL, IDENTICAL, true",
    "same, other, REORDERED, REORDERED, true",
    "same, other, DIFFERENT, DIFFERENT, true",
    "same, other, , DIFFERENT, false",
  })
  void filesDecideWhereTheyCanAndInputsOtherwise(
      String text, String binary, Verdict inputs, Verdict verdict, boolean restsOnInputs)
      throws Exception {
    OutputDiff files =
        OutputDiff.of(
            output("a", "same", "same"),
            output("b", text, binary),
            new Configuration(),
            done -> {});
    InputDiff received = new InputDiff();
    received.verdict = inputs;

    Comparison comparison = new Comparison(files, inputs == null ? null : received);

    assertThat(comparison.verdict).isEqualTo(verdict);
    assertThat(comparison.restsOnInputs).isEqualTo(restsOnInputs);
  }
}
