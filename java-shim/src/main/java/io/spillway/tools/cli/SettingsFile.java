package io.spillway.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A configuration file that the user names. */
final class SettingsFile {
  private SettingsFile() {}

  /** Hadoop reads a missing file, or XML of another kind, as one with no settings. */
  static Path checked(String name) throws ToolException {
    File file = new File(name);
    if (!file.isFile()) {
      throw new ToolException(name + " is not a file on this machine");
    }
    if (file.length() == 0) {
      throw new ToolException(name + " is empty");
    }
    Path path = new Path(file.toURI());
    Configuration alone = new Configuration(false);
    alone.addResource(path);
    try {
      if (alone.size() == 0
          && !new String(Files.readAllBytes(file.toPath()), UTF_8).contains("<configuration")) {
        throw new ToolException(name + " has no <configuration> element, and no settings");
      }
    } catch (IOException | RuntimeException e) {
      throw new ToolException(name + " is not a Hadoop configuration file", e);
    }
    return path;
  }
}
