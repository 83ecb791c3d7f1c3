package io.spillway.tools.cli;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.StringJoiner;
import org.apache.hadoop.util.StringUtils;

/**
 * The values of {@code -libjars}, {@code -files} and {@code -archives}. Hadoop parses each entry as
 * a URI, decodes it, and parses it again when it submits a job, so no spelling of a space passes.
 */
final class FileLists {
  private FileLists() {}

  /** A jar's name means nothing to a job, so a link with a plain name can stand in for it. */
  static String ofJars(String list) throws IOException, ToolException {
    StringJoiner plain = new StringJoiner(",");
    for (String entry : StringUtils.getStringCollection(list)) {
      for (String name : expand(entry.trim())) {
        if (isUri(name)) {
          plain.add(name);
        } else if (new File(name).exists()) {
          plain.add(plainLink(new File(name)).toString());
        } else {
          throw new ToolException("-libjars: " + name + " is not a file on this machine");
        }
      }
    }
    return plain.toString();
  }

  /** A local {@code FOLDER/*} stands for its jars, any of which may have a space in its name. */
  private static String[] expand(String entry) {
    File pattern = new File(entry).getAbsoluteFile();
    File[] jars =
        pattern.getName().equals("*")
            ? pattern.getParentFile().listFiles((folder, name) -> name.matches("(?i).*\\.jar"))
            : null;
    return jars == null || jars.length == 0
        ? new String[] {entry}
        : Arrays.stream(jars).map(File::getPath).sorted().toArray(String[]::new);
  }

  static String ofNamedFiles(String option, String list) throws ToolException {
    for (String entry : StringUtils.getStringCollection(list)) {
      if (!isUri(entry)) {
        throw new ToolException(
            Texts.format(
                "-%s: Hadoop takes no space or other character that a URI forbids in \"%s\";"
                    + " give a link to the file instead",
                option, entry));
      }
    }
    return list;
  }

  private static Path plainLink(File file) throws IOException {
    Path folder = Files.createTempDirectory("spillway-libjars-");
    Path link = folder.resolve(file.getName().replaceAll("[^\\w.-]", "_"));
    folder.toFile().deleteOnExit();
    link.toFile().deleteOnExit();
    return Files.createSymbolicLink(link, file.toPath().toAbsolutePath());
  }

  private static boolean isUri(String text) {
    try {
      new URI(text);
      return true;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
