package io.spillway.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Each client's queries give stock's result on both sides of Spillway, by the expected route. */
class ClientsTest {
  private static final Path FOLDER = Paths.get(System.getProperty("clients.folder")).normalize();
  private static final Path TABLES = FOLDER.resolve("tables");
  private static final Pattern SUMMARY = Pattern.compile("summary: (\\d+) records.* order ([^,]+)");

  /** A task with fewer records may leave their order to the comparator, which is then quicker. */
  private static final int WORTH_A_GUESS = 2000;

  @BeforeAll
  static void writeTables() throws IOException {
    FileUtils.deleteDirectory(FOLDER.toFile());
    new Tables(TABLES).write(Integer.parseInt(System.getProperty("clients.scale")));
    System.out.printf("%-28s %8s %8s %6s%n", "CPU seconds", "Stock", "Spillway", "Ratio");
  }

  @Test
  void noClientCanOpenASocket() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      NoNetwork.install();
      assertThatThrownBy(() -> new Socket(server.getInetAddress(), server.getLocalPort()).close())
          .hasMessageStartingWith(NoNetwork.REFUSED);
    } finally {
      System.setSecurityManager(null);
    }
  }

  @TestFactory
  Stream<DynamicTest> hive() throws Exception {
    return compare(new Hive());
  }

  @TestFactory
  Stream<DynamicTest> pig() throws Exception {
    return compare(new Pig());
  }

  @TestFactory
  Stream<DynamicTest> avro() throws Exception {
    return compare(new Avro());
  }

  @TestFactory
  Stream<DynamicTest> streaming() throws Exception {
    return compare(new Streaming());
  }

  private static Stream<DynamicTest> compare(Client client) throws Exception {
    String name = client.getClass().getSimpleName();
    ClientRun stock = new ClientRun(client, TABLES, FOLDER.resolve(name + "-stock"));
    ClientRun ours =
        new ClientRun(
            client,
            TABLES,
            FOLDER.resolve(name + "-spillway"),
            "mapreduce.job.map.output.collector.class=io.spillway.NativeCollector",
            "mapreduce.job.reduce.shuffle.consumer.plugin.class=io.spillway.NativeShuffle",
            "spillway.mode=strict");
    return client.queries().stream()
        .map(query -> dynamicTest(query.name, () -> check(name, query, stock, ours)));
  }

  private static void check(String client, Query query, ClientRun stock, ClientRun ours)
      throws IOException {
    String title = client + " " + query.name;
    double before = stock.cpuSeconds(query);
    double after = ours.cpuSeconds(query);
    System.out.printf("%-28s %8.2f %8.2f %6.2f%n", title, before, after, before / after);

    List<String> expected = stock.result(query);
    List<String> actual = ours.result(query);
    assertThat(actual.size()).as("%s: rows", title).isPositive().isEqualTo(expected.size());
    for (int row = 0; row < expected.size(); row++) {
      assertThat(actual.get(row)).as("%s: row %d", title, row).isEqualTo(expected.get(row));
    }
    assertThat(stock.logLines(query, "Spillway ")).as("%s: under stock", title).isEmpty();
    for (String side : new String[] {"Spillway summary: ", "Spillway reduce summary: "}) {
      assertThat(ours.logLines(query, side).stream().filter(ClientsTest::isWorthAGuess))
          .as("%s: %s", title, side)
          .isNotEmpty()
          .allSatisfy(line -> assertThat(summary(line).group(2)).startsWith(query.route));
    }
  }

  private static boolean isWorthAGuess(String line) {
    return Long.parseLong(summary(line).group(1)) >= WORTH_A_GUESS;
  }

  private static Matcher summary(String line) {
    Matcher matcher = SUMMARY.matcher(line);
    assertThat(matcher.find()).as("%s matches %s", line, SUMMARY).isTrue();
    return matcher;
  }
}
