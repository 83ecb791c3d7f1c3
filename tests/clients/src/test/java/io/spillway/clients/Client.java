package io.spillway.clients;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A framework that writes MapReduce jobs for its users. */
interface Client {
  String NATIVE = "native";
  String GUESSED = "guessed";

  List<Query> queries();

  /** Every job that follows must get the settings. Scratch files go to the working folder. */
  void start(Tables tables, Map<String, String> settings) throws Exception;

  /** Leaves the result in {@code output}, as lines of text. */
  void run(Query query, Path output) throws Exception;
}
