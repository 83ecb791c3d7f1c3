package io.spillway.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;

/** Runs one workload, as often as it is asked. Closing it deletes the workload's input. */
interface Runner extends AutoCloseable {
  /** A run that gave no figures. The message is the word that stands in their place. */
  final class NoResult extends Exception {
    NoResult(String reason) {
      super(reason);
    }
  }

  /** Returns the run's figures by name. With {@code check}, they include the output's digest. */
  Properties run(Contestant contestant, boolean check, long timeoutSeconds)
      throws IOException, InterruptedException, NoResult;

  Path log(Contestant contestant);

  @Override
  void close() throws IOException;
}
