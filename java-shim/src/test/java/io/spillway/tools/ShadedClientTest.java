package io.spillway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.spillway.cluster.Jars;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;
import org.apache.commons.io.IOUtils;
import org.apache.commons.logging.Log;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.util.RunJar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** The built jar beside only Hadoop's shaded client jars, which hide Hadoop's other libraries. */
class ShadedClientTest {
  @TempDir Path folder;

  private String succeed(Object... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", RunJar.class.getName()));
    command.add(Jars.spillway().toString());
    Arrays.stream(arguments).forEach(argument -> command.add(argument.toString()));
    ProcessBuilder java = new ProcessBuilder(command).redirectErrorStream(true);
    String client = new File("target/shaded-client").getAbsolutePath() + "/*";
    // The shaded jars themselves need the two logging interfaces.
    String logging = Jars.location(Logger.class) + File.pathSeparator + Jars.location(Log.class);
    java.environment().put("CLASSPATH", client + File.pathSeparator + logging);
    Process process = java.start();
    String output = IOUtils.toString(process.getInputStream(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void everyToolWorks() throws Exception {
    assertThat(succeed("check")).contains("Spillway works here");
    assertThat(succeed("explain")).contains("would run natively");

    Path input = Files.write(folder.resolve("input"), Arrays.asList("to be or not to be"), UTF_8);
    Path page = folder.resolve("report.html");
    String output =
        succeed(
            "compare",
            "-Dhadoop.tmp.dir=" + folder.resolve("tmp"),
            "-Dmapreduce.client.progressmonitor.pollinterval=20",
            "--html",
            page,
            "--json=-",
            Jars.location(WordCount.class),
            "wordcount",
            input,
            "{out}");
    assertThat(output).contains("\"verdict\": \"identical\"");
    assertThat(contentOf(page.toFile(), UTF_8)).contains("The outputs are identical");
  }

  @Test
  void theJarHasNoClassOutsideItsOwnPackage() throws Exception {
    try (JarFile jar = new JarFile(Jars.spillway().toFile())) {
      assertThat(jar.stream().map(entry -> entry.getName()).filter(name -> name.endsWith(".class")))
          .isNotEmpty()
          .allMatch(name -> name.startsWith("io/spillway/"));
    }
  }
}
