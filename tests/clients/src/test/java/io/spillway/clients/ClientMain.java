package io.spillway.clients;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs all of one client's queries on the local runner, each into a folder of its name. The
 * arguments are the client's class, the tables' folder, and any settings as {@code name=value}.
 */
final class ClientMain {
  /** Starts the line that ends a query's log. Its name and its CPU seconds follow. */
  static final String DONE = "Finished ";

  private static final double TICKS_PER_SECOND = 100;

  private ClientMain() {}

  public static void main(String[] arguments) {
    NoNetwork.install();
    int status = 0;
    try {
      run(arguments);
    } catch (Throwable e) {
      e.printStackTrace();
      status = 1;
    }
    // Hive and Pig leave threads behind.
    System.exit(status);
  }

  private static void run(String[] arguments) throws Exception {
    Map<String, String> settings = new HashMap<>();
    settings.put("fs.defaultFS", "file:///");
    settings.put("mapreduce.framework.name", "local");
    settings.put("hadoop.tmp.dir", new File("hadoop").getAbsolutePath());
    settings.put("mapreduce.jobtracker.staging.root.dir", new File("staging").getAbsolutePath());
    settings.put("mapreduce.client.completion.pollinterval", "100");
    settings.put("mapreduce.client.progressmonitor.pollinterval", "100");
    settings.put("mapreduce.job.reduces", "2");
    for (int i = 2; i < arguments.length; i++) {
      String[] setting = arguments[i].split("=", 2);
      settings.put(setting[0], setting[1]);
    }
    Client client =
        Class.forName(arguments[0]).asSubclass(Client.class).getDeclaredConstructor().newInstance();
    client.start(new Tables(Paths.get(arguments[1])), settings);
    for (Query query : client.queries()) {
      long before = cpuTicks();
      client.run(query, Paths.get(query.name).toAbsolutePath());
      System.out.println(DONE + query.name + " " + (cpuTicks() - before) / TICKS_PER_SECOND);
    }
  }

  /** User and system time, of this process and of the children that it has waited for. */
  private static long cpuTicks() throws IOException {
    String[] stat = Files.readAllLines(Paths.get("/proc/self/stat")).get(0).split(" ", -1);
    long ticks = 0;
    for (int field = 13; field <= 16; field++) {
      ticks += Long.parseLong(stat[field]);
    }
    return ticks;
  }
}
