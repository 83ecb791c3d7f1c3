package io.spillway.clients;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** A client with no server of its own, whose jobs read the tables' files. */
abstract class PlainClient implements Client {
  final Configuration conf = new Configuration();
  Tables tables;

  @Override
  public void start(Tables tables, Map<String, String> settings) {
    this.tables = tables;
    settings.forEach(conf::set);
  }
}
