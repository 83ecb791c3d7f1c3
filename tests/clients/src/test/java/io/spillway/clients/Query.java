package io.spillway.clients;

/** One thing that a user asks of a client. It may take several MapReduce jobs. */
final class Query {
  final String name;

  /** In the client's own language. */
  final String text;

  /** How the key order must be arrived at, in the words of the tasks' summary lines. */
  final String route;

  /** False where the order of the result's rows depends on the order of equal keys. */
  final boolean ordered;

  private Query(String name, String route, boolean ordered, String text) {
    this.name = name;
    this.route = route;
    this.ordered = ordered;
    this.text = text;
  }

  static Query ordered(String name, String route, String text) {
    return new Query(name, route, true, text);
  }

  static Query unordered(String name, String route, String text) {
    return new Query(name, route, false, text);
  }
}
