package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole runs of compare on the local runner. */
class CompareTest {
  @TempDir Path folder;
  private Path jar;
  private Path input;
  private Path work;

  @BeforeEach
  void writeInput() throws IOException {
    jar = folder.resolve("my job.jar");
    // The drivers themselves are on the class path.
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
    Random random = new Random(1);
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      lines.add("<b>" + random.nextInt(500));
    }
    input = Files.write(folder.resolve("input"), lines, UTF_8);
    work = Files.createDirectory(folder.resolve("work"));
    Files.write(work.resolve("mine"), new byte[1]);
  }

  private ToolRun compare(Class<?> driver, Object... options) throws IOException {
    List<Object> args = new ArrayList<>(Arrays.asList("compare", "--work", work));
    args.addAll(
        Arrays.asList(
            "-Dspillway.mode=strict",
            "-Dhadoop.tmp.dir=" + folder.resolve("tmp"),
            "-Dmapreduce.task.io.sort.mb=16",
            "-Dmapreduce.client.completion.pollinterval=20",
            "-Dmapreduce.client.progressmonitor.pollinterval=20"));
    args.addAll(Arrays.asList(options));
    args.addAll(Arrays.asList(jar, driver.getName(), input, "{out}"));
    ToolRun run = new ToolRun(args.toArray());
    String logs = StringUtils.substringBetween(run.err, "Logs are kept in ", "\n");
    if (logs != null) {
      assertThat(Paths.get(logs, "stock-1", "driver.log")).isNotEmptyFile();
      FileUtils.deleteDirectory(Paths.get(logs).toFile());
    }
    return run;
  }

  @Test
  void followsChainedJobsOfADriverThatExitsAndGivesThemTheSettings() throws IOException {
    ToolRun run =
        compare(
            Drivers.CountThenRank.class,
            "--json",
            "-",
            "-D",
            "mapreduce.output.fileoutputformat.compress=true");

    assertThat(run.status).as("%s", run).isZero();
    JsonObject report = JsonParser.parseString(run.out).getAsJsonObject();
    assertThat(report.get("verdict").getAsString()).isEqualTo("reordered");
    JsonObject first = report.getAsJsonObject("output").getAsJsonObject("first");
    assertThat(first.get("file").getAsString()).isEqualTo("ranks/part-00000.deflate");
    assertThat(run.err)
        .contains("Job 1: count\nRan natively in 1 of 1", "Job 2: rank\nRan natively in 1 of 1")
        .containsPattern("MAP_OUTPUT_RECORDS +20,000 +20,000 +same")
        .containsPattern("Map time +[0-9.]+ s +[0-9.]+ s +[0-9.]+x")
        .containsPattern("Reduce time +[0-9.]+ s +[0-9.]+ s")
        .containsPattern("Reduce CPU +[0-9.]+ s +[0-9.]+ s")
        .contains("Ran natively in 1 of 1 reduce tasks. The key order was built in (1 task).")
        .contains("The reducers' inputs are reordered (2 reducers")
        .contains("Only records with equal keys changed places");
    assertThat(work.toFile().list()).containsExactly("mine");
  }

  @Test
  void aControlRunBlamesAJobThatDependsOnTieOrder() throws IOException {
    Path page = folder.resolve("report.html");
    ToolRun run = compare(Drivers.DependsOnTieOrder.class, "--control", "--html", page);

    assertThat(run.status).as("%s", run).isEqualTo(1);
    assertThat(run.out)
        .contains("outputs are different", "First difference: part-00000, record ")
        .contains("stock's own output is different too", "\\u009b2J")
        .doesNotContain("\u009b");
    assertThat(contentOf(page.toFile(), UTF_8))
        .contains("&lt;script&gt;alert(1)", "&lt;b&gt;", "class=\"bar spillway\"")
        .contains("This page quotes the job's records")
        .doesNotContain("<script", "<b>", "http:", "https:");
    Path kept = Paths.get(StringUtils.substringBetween(run.err, "Outputs are kept in file:", "\n"));
    assertThat(kept.toFile().list()).contains("stock-1", "spillway-1", "control-1");
  }

  @Test
  void whereFilesCannotBeComparedTheVerdictRestsOnWhatTheReducersReceived() throws IOException {
    // Stock spills several times and does not combine again, so its reducers get more partial sums.
    ToolRun run =
        compare(
            Drivers.LoadsOpaqueFiles.class,
            "--control",
            "-Dmapreduce.map.sort.spill.percent=0.01",
            "-Dmapreduce.map.combine.minspills=1000");

    assertThat(run.status).as("%s", run).isZero();
    assertThat(run.out)
        .containsPattern("REDUCE_INPUT_RECORDS +[0-9,]+ +[0-9,]+ +[0-9.]+x")
        .contains("The reducers' inputs are reordered (2 reducers, 500 groups)")
        .contains("files cannot be compared: their names differ")
        .contains("The verdict rests on what the reducers received", "no control run")
        .doesNotContain("not compared", "job itself depends");
  }

  @Test
  void findsADifferenceInAJobThatWritesNoFile() throws IOException {
    ToolRun run = compare(Drivers.LosesAWord.class, "--only-inputs", "--side=reduce");

    assertThat(run.status).as("%s", run).isEqualTo(1);
    assertThat(run.out)
        .contains("Ran natively in 1 of 1 reduce tasks")
        .doesNotContain("map tasks", "says nothing")
        .contains("The reducers' inputs are different", "job 1, reducer 0, among groups 3 to 4")
        .containsPattern("Stock +from the key <b>10; in all, 20,000 records in 500 groups")
        .containsPattern("Spillway +from the key <b>100; in all, [0-9,]+ records in 499 groups");
  }

  @Test
  void emptyPartFilesDoNotHideADifferenceInTheInputs() throws IOException {
    ToolRun run = compare(Drivers.LosesAWordAndLeavesEmptyFiles.class);

    assertThat(run.status).as("%s", run).isEqualTo(1);
    assertThat(run.out).contains("inputs are different", "cannot be compared: they hold no record");
  }

  @Test
  void foldersThatADriverNamesAfterItsOutputAreSetAsideAndCompared() throws IOException {
    ToolRun run = compare(Drivers.CountsBesideItsOutput.class);

    assertThat(run.status).as("%s", run).isZero();
    assertThat(run.out).contains("The outputs are identical (2 files");
    assertThat(work.toFile().list()).containsExactly("mine");
  }

  @Test
  void saysWhenJavaDidTheSorting() throws IOException {
    ToolRun run = compare(Drivers.SortsByHash.class);

    assertThat(run.status).as("%s", run).isZero();
    assertThat(run.out)
        .contains("1 of 1 map tasks. The key order was sorted in Java by the job's comparator");
  }

  @Test
  void mapCpuIncludesChildProcesses() throws IOException {
    ToolRun run =
        compare(Drivers.BusyStreaming.class, "--json", "-", "--only-files", "--side", "map");

    assertThat(run.status).as("%s", run).isZero();
    JsonObject report = JsonParser.parseString(run.out).getAsJsonObject();
    assertThat(report.has("received")).isFalse();
    assertThat(run.out).contains("NATIVE_TASKS").doesNotContain("NATIVE_REDUCE_TASKS");
    for (JsonElement each : report.getAsJsonArray("runs")) {
      JsonObject job = each.getAsJsonObject().getAsJsonArray("jobs").get(0).getAsJsonObject();
      assertThat(job.get("mapCpuMillis").getAsLong()).isGreaterThanOrEqualTo(950);
    }
  }

  @Test
  void repeatsInTurnsAndWaitsForAJobThatTheDriverOnlySubmits() throws IOException {
    ToolRun run = compare(Drivers.SubmitAndReturn.class, "--repeat=2");

    assertThat(run.status).as("%s", run).isZero();
    assertThat(run.err)
        .containsSubsequence(
            "Running stock-1", "Running spillway-1", "Running spillway-2", "Running stock-2");
    assertThat(run.out).contains("Medians of 2", "natively in 2 of 2", "outputs are identical");
  }

  @Test
  void equalOutputsAreNoSuccessIfNothingRanNatively() throws IOException {
    ToolRun run = compare(Drivers.SubmitAndReturn.class, "-D", "mapreduce.job.reduces=0");

    assertThat(run.status).as("%s", run).isEqualTo(3);
    assertThat(run.out).contains("Map-only", "says nothing about Spillway");
  }

  @Test
  void namesTheCauseOfAFailedJobThoughTheDriverIgnoresIt() throws IOException {
    ToolRun run = compare(Drivers.IgnoresFailure.class);

    assertThat(run.status).isEqualTo(2);
    assertThat(run.err)
        .contains("job \"copy\" failed: java.lang.IllegalStateException: the mapper broke")
        .doesNotContain("\tat ");
  }

  @Test
  void refusesToOverwriteAReportBeforeItRunsAnything() throws IOException {
    ToolRun run = compare(Drivers.SubmitAndReturn.class, "--html", input);

    assertThat(run.status).isEqualTo(2);
    assertThat(run.err).contains("exists already").doesNotContain("Running");
    assertThat(Files.readAllLines(input)).hasSize(20_000);
  }

  @Test
  void refusesAJobWithNoPlaceholder() throws IOException {
    ToolRun run = new ToolRun("compare", jar, "Main", input, work);

    assertThat(run.status).isEqualTo(2);
    assertThat(run.err).contains("write {out}");
  }
}
