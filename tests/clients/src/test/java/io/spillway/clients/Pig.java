package io.spillway.clients;

import static io.spillway.clients.Query.ordered;
import static io.spillway.clients.Query.unordered;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.pig.ExecType;
import org.apache.pig.PigServer;
import org.apache.pig.backend.executionengine.ExecJob;

/** Pig on MapReduce. Each query defines the relation {@code result}. */
final class Pig implements Client {
  private PigServer server;

  @Override
  public List<Query> queries() {
    return Arrays.asList(
        ordered(
            "group",
            GUESSED,
            "result = FOREACH (GROUP visits BY page)"
                + " GENERATE group, COUNT(visits), SUM(visits.cents);"),
        ordered(
            "group-by-tuple",
            GUESSED,
            "result = FOREACH (GROUP visits BY (country, page))"
                + " GENERATE FLATTEN(group), MAX(visits.millis);"),
        unordered("join", GUESSED, "result = JOIN visits BY visitor, visitors BY visitor;"),
        ordered("order", GUESSED, "result = ORDER visits BY page, millis DESC, id PARALLEL 1;"),
        ordered(
            "distinct",
            GUESSED,
            "pairs = FOREACH visits GENERATE visitor, country; result = DISTINCT pairs;"),
        ordered(
            "nested-order",
            GUESSED,
            "result = FOREACH (GROUP visits BY page) {"
                + " latest = ORDER visits BY millis DESC; few = LIMIT latest 3;"
                + " GENERATE group, few.millis; };"),
        ordered(
            "nested-order-by-int",
            GUESSED,
            "result = FOREACH (GROUP visits BY visitor) {"
                + " pages = ORDER visits BY page; few = LIMIT pages 2;"
                + " GENERATE group, few.page; };"));
  }

  @Override
  public void start(Tables tables, Map<String, String> settings) throws IOException {
    Properties properties = new Properties();
    properties.putAll(settings);
    properties.setProperty("pig.temp.dir", new File("pig").getAbsolutePath());
    properties.setProperty("pig.jobcontrol.sleep", "100");
    // One map for each file: a reducer with a single input has nothing to merge.
    properties.setProperty("pig.splitCombination", "false");
    server = new PigServer(ExecType.LOCAL, properties);
    server.setDefaultParallel(2);
    server.registerQuery(
        String.format(
            "visits = LOAD '%s' AS (id:int, visitor:int, page:chararray, country:chararray,"
                + " millis:long, cents:int);"
                + "visitors = LOAD '%s' AS (visitor:int, name:chararray, age:int);",
            tables.visits, tables.visitors));
  }

  @Override
  public void run(Query query, Path output) throws IOException {
    server.registerQuery(query.text);
    ExecJob job = server.store("result", output.toString());
    if (job.getStatus() != ExecJob.JOB_STATUS.COMPLETED) {
      throw new IOException(query.text, job.getException());
    }
  }
}
