package io.spillway.clients;

import static io.spillway.clients.Query.ordered;
import static io.spillway.clients.Query.unordered;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Hive on MapReduce, with an embedded metastore. */
final class Hive implements Client {
  private IDriver driver;

  @Override
  public List<Query> queries() {
    return Arrays.asList(
        ordered("group", NATIVE, "SELECT page, count(*), sum(cents) FROM visits GROUP BY page"),
        ordered(
            "count-distinct",
            NATIVE,
            "SELECT country, count(DISTINCT visitor) FROM visits GROUP BY country"),
        unordered(
            "join",
            NATIVE,
            "SELECT id, name, page FROM visits JOIN visitors ON visits.visitor = visitors.visitor"),
        ordered(
            "order", NATIVE, "SELECT page, millis, id FROM visits ORDER BY page, millis DESC, id"),
        ordered(
            "window",
            NATIVE,
            "SELECT id, rank() OVER (PARTITION BY visitor ORDER BY millis, id) FROM visits"));
  }

  @Override
  public void start(Tables tables, Map<String, String> settings) {
    HiveConf conf = new HiveConf();
    settings.forEach(conf::set);
    for (String folder :
        new String[] {
          "hive.metastore.warehouse.dir",
          "hive.exec.scratchdir",
          "hive.exec.local.scratchdir",
          "hive.downloaded.resources.dir",
          "hive.querylog.location"
        }) {
      conf.set(folder, new File(folder).getAbsolutePath());
    }
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    conf.setBoolean("datanucleus.schema.autoCreateAll", true);
    conf.setBoolean("hive.metastore.schema.verification", false);
    // A join in the map would have no shuffle, and would start another JVM.
    conf.setBoolean("hive.auto.convert.join", false);
    conf.setInt("hive.exec.counters.pull.interval", 100);
    SessionState.start(conf);
    driver = DriverFactory.newDriver(conf);
    create(
        "visits (id INT, visitor INT, page STRING, country STRING, millis BIGINT, cents INT)",
        tables.visits);
    create("visitors (visitor INT, name STRING, age INT)", tables.visitors);
  }

  private void create(String table, Path location) {
    execute(
        String.format(
            "CREATE EXTERNAL TABLE %s ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'"
                + " NULL DEFINED AS '' LOCATION '%s'",
            table, location));
  }

  @Override
  public void run(Query query, Path output) {
    execute("INSERT OVERWRITE DIRECTORY '" + output + "' " + query.text);
  }

  private void execute(String statement) {
    CommandProcessorResponse response = driver.run(statement);
    if (response.getResponseCode() != 0) {
      throw new IllegalStateException(statement, response);
    }
  }
}
